package dev.tessera.sql.expr;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds comparisons and logic in canonical form. */
final class Conditions {
    private static final Expr UNKNOWN = new Expr.Literal(null, DataType.BOOLEAN);
    private static final Map<String, String> NEGATED = Map.of(
            Op.EQUAL, Op.NOT_EQUAL,
            Op.NOT_EQUAL, Op.EQUAL,
            Op.LESS, Op.GREATER_OR_EQUAL,
            Op.GREATER_OR_EQUAL, Op.LESS,
            Op.GREATER, Op.LESS_OR_EQUAL,
            Op.LESS_OR_EQUAL, Op.GREATER);
    private static final Map<String, String> MIRRORED = Map.of(
            Op.LESS, Op.GREATER,
            Op.GREATER, Op.LESS,
            Op.LESS_OR_EQUAL, Op.GREATER_OR_EQUAL,
            Op.GREATER_OR_EQUAL, Op.LESS_OR_EQUAL);

    private Conditions() {}

    static Expr compare(String operator, Expr left, Expr right) {
        checkArgument(Op.COMPARISONS.contains(operator), "%s is not a comparison", operator);
        if (Coercion.isNull(left) || Coercion.isNull(right)) {
            return UNKNOWN;
        }
        if (awaitsValue(left, right) || awaitsValue(right, left)) {
            return ordered(operator, left, right);
        }
        Expr first = Coercion.unwidened(comparable(left, right));
        Expr second = Coercion.unwidened(comparable(right, left));
        DataType common = Coercion.common(first.type(), second.type());
        second = inTypeOf(first, second);
        first = inTypeOf(second, first);
        if (!Types.sameForm(first.type(), second.type())) {
            first = Coercion.cast(first, common);
            second = Coercion.cast(second, common);
        }
        return ordered(operator, first, second);
    }

    /** Text that is compared with a number is read once it is bound, when it is known how many digits it has. */
    private static boolean awaitsValue(Expr operand, Expr other) {
        return operand instanceof Expr.Parameter && Coercion.untyped(operand) && Types.exact(other.type());
    }

    private static Expr comparable(Expr operand, Expr other) {
        if (operand.type().kind() == DataType.Kind.BOOLEAN && other.type().numeric()) {
            return Coercion.cast(operand, DataType.INT);
        }
        return Coercion.beside(operand, other.type());
    }

    /** Gives a literal the type of what it is compared with, if that keeps its value, so that no column is cast. */
    private static Expr inTypeOf(Expr other, Expr operand) {
        boolean alike = Types.exact(other.type())
                ? Types.exact(operand.type())
                : other.type().temporal();
        if (alike && operand instanceof Expr.Literal && !operand.type().equals(other.type())) {
            Expr converted = Coercion.cast(operand, other.type());
            if (converted instanceof Expr.Literal
                    && Coercion.cast(converted, operand.type()).equals(operand)) {
                return converted;
            }
        }
        return operand;
    }

    private static Expr ordered(String operator, Expr first, Expr second) {
        if (CanonicalOrder.INSTANCE.compare(first, second) > 0) {
            return ordered(MIRRORED.getOrDefault(operator, operator), second, first);
        }
        if (second.equals(Exprs.TRUE) || second.equals(Exprs.FALSE)) {
            if (operator.equals(Op.EQUAL) || operator.equals(Op.NOT_EQUAL)) {
                return second.equals(Exprs.TRUE) == operator.equals(Op.EQUAL) ? first : not(first);
            }
        }
        return Exprs.folded(operator, DataType.BOOLEAN, List.of(first, second));
    }

    static Expr not(Expr operand) {
        if (operand instanceof Expr.Call call) {
            if (call.function().equals(Op.NOT)) {
                return call.arguments().get(0);
            }
            String opposite = NEGATED.get(call.function());
            if (opposite != null) {
                return new Expr.Call(opposite, call.arguments(), DataType.BOOLEAN);
            }
        }
        return Exprs.folded(Op.NOT, DataType.BOOLEAN, List.of(Coercion.condition(operand)));
    }

    static Expr connect(String operator, Collection<? extends Expr> operands) {
        boolean conjunction = operator.equals(Op.AND);
        Expr neutral = conjunction ? Exprs.TRUE : Exprs.FALSE;
        Expr decisive = conjunction ? Exprs.FALSE : Exprs.TRUE;
        Set<Expr> terms = new TreeSet<>(CanonicalOrder.INSTANCE);
        for (Expr operand : operands) {
            List<Expr> nested = Op.arguments(operand, operator);
            terms.addAll(nested.isEmpty() ? List.of(Coercion.condition(operand)) : nested);
        }
        terms.remove(neutral);
        if (terms.contains(decisive)) {
            return decisive;
        }
        List<Expr> kept = conjunction ? List.copyOf(terms) : withLists(terms);
        if (kept.size() < 2) {
            return kept.isEmpty() ? neutral : kept.get(0);
        }
        return new Expr.Call(operator, kept, DataType.BOOLEAN);
    }

    /** Gathers the alternatives that compare one value with literals into an IN. */
    private static List<Expr> withLists(Set<Expr> alternatives) {
        Map<Expr, Set<Expr>> lists = new HashMap<>();
        List<Expr> terms = new ArrayList<>();
        for (Expr alternative : alternatives) {
            List<Expr> equality = Op.arguments(alternative, Op.EQUAL);
            List<Expr> operands = equality.isEmpty() ? Op.arguments(alternative, Op.IN) : equality;
            if (!operands.isEmpty()
                    && operands.get(1) instanceof Expr.Literal literal
                    && literal.type().equals(operands.get(0).type())) {
                lists.computeIfAbsent(operands.get(0), value -> new TreeSet<>(CanonicalOrder.INSTANCE))
                        .addAll(operands.subList(1, operands.size()));
            } else {
                terms.add(alternative);
            }
        }
        lists.forEach((value, members) -> terms.add(new Expr.Call(
                members.size() == 1 ? Op.EQUAL : Op.IN,
                Stream.concat(Stream.of(value), members.stream()).toList(),
                DataType.BOOLEAN)));
        terms.sort(CanonicalOrder.INSTANCE);
        return terms;
    }

    static Expr caseWhen(List<Expr> operands) {
        int last = operands.size() - 1;
        checkArgument(last % 2 == 0, "a CASE has pairs of operands, then one more");
        List<Expr> values = Coercion.unify(IntStream.rangeClosed(0, last)
                .filter(i -> i % 2 == 1 || i == last)
                .mapToObj(operands::get)
                .toList());
        Expr otherwise = values.get(last / 2);
        List<Expr> kept = new ArrayList<>();
        for (int branch = 0; branch < last / 2; branch++) {
            Expr condition = Coercion.condition(operands.get(2 * branch));
            if (condition.equals(Exprs.TRUE)) {
                otherwise = values.get(branch);
                break;
            }
            if (!(condition instanceof Expr.Literal)) {
                kept.addAll(List.of(condition, values.get(branch)));
            }
        }
        Expr fallback = otherwise;
        if (IntStream.range(0, kept.size() / 2)
                .allMatch(branch -> kept.get(2 * branch + 1).equals(fallback))) {
            return otherwise;
        }
        List<Expr> nested = Op.arguments(otherwise, Op.CASE);
        kept.addAll(nested.isEmpty() ? List.of(otherwise) : nested);
        return new Expr.Call(Op.CASE, kept, otherwise.type());
    }

    static Expr coalesce(List<Expr> operands) {
        List<Expr> values = Coercion.unify(operands);
        List<Expr> kept = new ArrayList<>();
        for (Expr value : values) {
            if (!Coercion.isNull(value)) {
                kept.add(value);
                if (value instanceof Expr.Literal) {
                    break;
                }
            }
        }
        if (kept.size() < 2) {
            return kept.isEmpty() ? values.get(0) : kept.get(0);
        }
        return new Expr.Call(Op.COALESCE, kept, kept.get(0).type());
    }
}
