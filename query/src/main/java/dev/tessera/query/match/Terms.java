package dev.tessera.query.match;

import dev.tessera.core.aggregate.AggregateKind;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.query.exec.Fold.Term;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes an aggregate of an expression apart into terms over stored measures and dimensions. A dimension has one value in a
 * cell, so there it acts as a constant: a CASE on it picks a branch, and a sum is linear in it.
 *
 * <p>The terms of an exact sum are in units of the expression's last digit.
 */
final class Terms {
    private final CellValues cells;
    private final Set<Missing> missing = new LinkedHashSet<>();

    /** A measure that is not there or, with no kind, a dimension. */
    record Missing(@Nullable AggregateKind kind, Expr argument) {}

    Terms(CellValues cells) {
        this.cells = cells;
    }

    Set<Missing> missing() {
        return missing;
    }

    List<Term> of(AggregateKind kind, Expr value) {
        if (isNull(value)) {
            return List.of();
        }
        return cells.stored(kind, value)
                .map(column -> List.of(Term.ofStates(column)))
                .or(() -> ofShared(kind, value).map(List::of))
                .or(() -> value instanceof Expr.Call call ? apart(kind, call) : Optional.empty())
                .orElseGet(() -> {
                    missing.add(new Missing(kind, value));
                    return List.of();
                });
    }

    /** An expression that has to be made of dimensions. */
    Expr shared(Expr value) {
        return cells.shared(value).orElseGet(() -> {
            missing.add(new Missing(null, value));
            return value;
        });
    }

    /** A shared value, once for each of a cell's rows. */
    Term weighted(Expr own) {
        return cells.weight().map(Term.ofValues(own)::times).orElse(Term.ofValues(own));
    }

    static List<Term> where(List<Term> terms, Expr condition) {
        return terms.stream().map(term -> term.where(condition)).toList();
    }

    private Optional<Term> ofShared(AggregateKind kind, Expr value) {
        if (cells.weight().isEmpty()) {
            return cells.shared(value).map(Term::ofValues);
        }
        return switch (kind) {
            case COUNT ->
                cells.shared(Exprs.isNotNull(value))
                        .map(Term.ofStates(cells.weight().orElseThrow())::where);
            case SUM, VARIANCE -> cells.shared(value).map(this::weighted);
            case MIN, MAX, COUNT_DISTINCT, APPROX_COUNT_DISTINCT ->
                cells.shared(value).map(Term::ofValues);
            // A sketch takes no weights.
            case APPROX_PERCENTILE -> Optional.empty();
        };
    }

    private Optional<List<Term>> apart(AggregateKind kind, Expr.Call call) {
        return switch (call.function()) {
            case Op.CASE -> branches(kind, call);
            case Op.CAST -> cast(kind, call.arguments().get(0), call.type());
            case Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE ->
                linear(kind, call, 0)
                        .or(() -> call.function().equals(Op.DIVIDE) ? Optional.empty() : linear(kind, call, 1));
            case Op.COALESCE -> coalesce(kind, call.arguments());
            case Op.ROW_KEY -> combination(kind, call.arguments());
            default -> Optional.empty();
        };
    }

    /** Several values are counted only where none is NULL, so a CASE that guards one of them guards them all. */
    private Optional<List<Term>> combination(AggregateKind kind, List<Expr> values) {
        List<Expr> guards = new ArrayList<>();
        List<Expr> bare = new ArrayList<>();
        for (Expr value : values) {
            List<Expr> operands = Op.arguments(value, Op.CASE);
            Optional<Expr> guard =
                    operands.size() == 3 && isNull(operands.get(2)) ? cells.shared(operands.get(0)) : Optional.empty();
            guard.ifPresent(guards::add);
            bare.add(guard.isPresent() ? operands.get(1) : value);
        }
        return guards.isEmpty()
                ? Optional.empty()
                : Optional.of(where(of(kind, Exprs.rowKey(bare)), Exprs.and(guards)));
    }

    private Optional<List<Term>> branches(AggregateKind kind, Expr.Call call) {
        List<Expr> operands = call.arguments();
        List<Term> terms = new ArrayList<>();
        Expr noneBefore = Exprs.TRUE;
        int next = 0;
        for (; next < operands.size() - 1; next += 2) {
            Optional<Expr> condition = cells.shared(operands.get(next));
            if (condition.isEmpty()) {
                break;
            }
            terms.addAll(where(of(kind, operands.get(next + 1)), Exprs.and(noneBefore, condition.get())));
            noneBefore = Exprs.and(noneBefore, Exprs.not(Exprs.isTrue(condition.get())));
        }
        if (next == 0) {
            return Optional.empty();
        }
        // The branches that are left may be a measure of their own.
        terms.addAll(where(of(kind, Exprs.caseWhen(operands.subList(next, operands.size()))), noneBefore));
        // Text is counted by ids, and the ids of two expressions have nothing to do with each other.
        boolean mixedIds = kind == AggregateKind.COUNT_DISTINCT
                && call.type().storedAsBytes()
                && terms.stream().map(Term::factors).distinct().count() > 1;
        return mixedIds ? Optional.empty() : Optional.of(terms);
    }

    private Optional<List<Term>> cast(AggregateKind kind, Expr operand, DataType type) {
        DataType from = operand.type();
        if (from.integral() && type.equals(DataType.BIGINT)) {
            return Optional.of(of(kind, operand));
        }
        boolean keepsDigits = from.numeric()
                && type.numeric()
                && (isDouble(type) || (!isDouble(from) && type.scale() >= from.scale()));
        if (!keepsDigits || (kind != AggregateKind.SUM && kind != AggregateKind.COUNT)) {
            return Optional.empty();
        }
        return Optional.of(kind == AggregateKind.SUM ? rescaled(of(kind, operand), from, type) : of(kind, operand));
    }

    /** Arithmetic of one operand, at this place, with another that is shared. */
    private Optional<List<Term>> linear(AggregateKind kind, Expr.Call call, int place) {
        Expr operand = call.arguments().get(place);
        Optional<Expr> other = cells.shared(call.arguments().get(1 - place));
        // Dividing integers rounds each row.
        boolean rounds = call.function().equals(Op.DIVIDE) && !isDouble(call.type());
        if (other.isEmpty() || rounds || (kind != AggregateKind.SUM && kind != AggregateKind.COUNT)) {
            return Optional.empty();
        }
        List<Term> terms = of(kind, operand);
        if (kind == AggregateKind.COUNT) {
            return Optional.of(where(terms, Exprs.isNotNull(other.get())));
        }
        if (call.function().equals(Op.MULTIPLY)) {
            return Optional.of(times(terms, other.get()));
        }
        if (call.function().equals(Op.DIVIDE)) {
            // A cell with no value divides nothing, so it must not fail on a zero.
            return Optional.of(terms.stream()
                    .map(term -> term.where(Exprs.isNotNull(term.factors().get(0)))
                            .times(Exprs.divide(Exprs.literal(1.0), other.get())))
                    .toList());
        }
        List<Term> own = where(rescaled(terms, operand.type(), call.type()), Exprs.isNotNull(other.get()));
        List<Term> added =
                rescaled(oncePerValue(operand, other.get()), other.get().type(), call.type());
        if (call.function().equals(Op.ADD)) {
            return Optional.of(Columns.concat(own, added));
        }
        Expr minusOne = Exprs.literal(-1);
        return Optional.of(
                place == 0 ? Columns.concat(own, times(added, minusOne)) : Columns.concat(times(own, minusOne), added));
    }

    /** An addend once for each row where the operand is not NULL; no such row must leave the sum NULL. */
    private List<Term> oncePerValue(Expr operand, Expr addend) {
        if (Exprs.compare(Op.EQUAL, addend, Exprs.literal(0)).equals(Exprs.TRUE)) {
            return List.of();
        }
        return of(AggregateKind.COUNT, operand).stream()
                .map(count -> count.where(
                                Exprs.compare(Op.GREATER, count.factors().get(0), Exprs.literal(0)))
                        .times(addend))
                .toList();
    }

    private Optional<List<Term>> coalesce(AggregateKind kind, List<Expr> operands) {
        Expr operand = operands.get(0);
        Optional<Expr> fallback = cells.shared(Exprs.coalesce(operands.subList(1, operands.size())));
        if (kind != AggregateKind.SUM && kind != AggregateKind.COUNT) {
            return Optional.empty();
        }
        return fallback.map(own -> {
            Expr present = Exprs.isNotNull(own);
            if (kind == AggregateKind.COUNT) {
                List<Term> all = where(of(kind, AggregateCall.ONE), present);
                return present.equals(Exprs.TRUE)
                        ? all
                        : Columns.concat(all, where(of(kind, operand), Exprs.not(present)));
            }
            // The fallback for every row, less the fallback for each row that has a value.
            List<Term> terms = new ArrayList<>(of(kind, operand));
            terms.add(weighted(own));
            terms.addAll(times(oncePerValue(operand, own), Exprs.literal(-1)));
            return terms;
        });
    }

    private static List<Term> rescaled(List<Term> terms, DataType from, DataType to) {
        if (isDouble(to)) {
            return isDouble(from) ? terms : times(terms, Exprs.literal(Math.pow(10, -from.scale())));
        }
        return to.scale() == from.scale()
                ? terms
                : times(terms, Exprs.number(BigDecimal.TEN.pow(to.scale() - from.scale())));
    }

    private static List<Term> times(List<Term> terms, Expr factor) {
        return terms.stream().map(term -> term.times(factor)).toList();
    }

    private static boolean isNull(Expr value) {
        return value instanceof Expr.Literal literal && literal.text() == null;
    }

    private static boolean isDouble(DataType type) {
        return type.kind() == DataType.Kind.DOUBLE;
    }
}
