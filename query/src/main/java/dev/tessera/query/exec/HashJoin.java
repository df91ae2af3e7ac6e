package dev.tessera.query.exec;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.JoinKind;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Indexes the right input by its keys and streams the left one past it. With no keys every pair of rows is tried. Only the
 * left input may hold aggregate states.
 *
 * @param residual what a pair must satisfy besides equal keys
 */
public record HashJoin(PlanNode left, PlanNode right, JoinKind kind, List<Key> keys, Expr residual)
        implements PlanNode {
    /** Two expressions of one physical form, one over each input. */
    public record Key(Expr left, Expr right, boolean nullsMatch) {}

    /** Splits the conditions into keys and the rest. */
    public static UnaryOperator<PlanNode> with(PlanNode right, JoinKind kind, List<Expr> conditions) {
        Set<Column> rightColumns = new HashSet<>(right.columns());
        List<Key> keys = new ArrayList<>();
        List<Expr> rest = new ArrayList<>();
        for (Expr condition : conditions) {
            key(condition, rightColumns).ifPresentOrElse(keys::add, () -> rest.add(condition));
        }
        Expr residual = Exprs.and(rest);
        return left -> new HashJoin(left, right, kind, keys, residual);
    }

    @Override
    public List<Column> columns() {
        return Columns.concat(left.columns(), right.columns());
    }

    @Override
    public Operator open(Execution execution) {
        Operator leftRows = left.open(execution);
        Operator rightRows = right.open(execution);
        return Operators.lazy(() -> {
            JoinTable table =
                    new JoinTable(this, Operators.collect(rightRows, right.columns(), execution.budget()), execution);
            Operator joined = Operators.flatMap(leftRows, table::probe);
            return kind == JoinKind.FULL ? Operators.concat(List.of(joined, Operators.lazy(table::unmatched))) : joined;
        });
    }

    @Override
    public List<String> explain(Execution execution) {
        String label = "Join " + kind + " on ("
                + Columns.render(keys.stream().map(Key::left).toList()) + ") = ("
                + Columns.render(keys.stream().map(Key::right).toList()) + ")"
                + (residual.equals(Exprs.TRUE) ? "" : " and " + ExprSql.render(residual));
        return PlanNode.tree(execution, label, List.of(left, right));
    }

    private static Optional<Key> key(Expr condition, Set<Column> rightColumns) {
        List<Expr> plain = Op.arguments(condition, Op.EQUAL);
        List<Expr> sides = plain.isEmpty() ? notDistinctSides(condition) : plain;
        for (int side = 0; side < sides.size(); side++) {
            Set<Column> one = sides.get(side).columns();
            Set<Column> other = sides.get(1 - side).columns();
            if (!one.isEmpty()
                    && !other.isEmpty()
                    && Collections.disjoint(one, rightColumns)
                    && rightColumns.containsAll(other)) {
                return Optional.of(new Key(sides.get(side), sides.get(1 - side), plain.isEmpty()));
            }
        }
        return Optional.empty();
    }

    /** The operands of an IS NOT DISTINCT FROM, which is spelled out with OR; none for any other condition. */
    private static List<Expr> notDistinctSides(Expr condition) {
        return Op.arguments(condition, Op.OR).stream()
                .flatMap(alternative -> Op.arguments(alternative, Op.COALESCE).stream())
                .map(operand -> Op.arguments(operand, Op.EQUAL))
                .filter(sides -> !sides.isEmpty()
                        && Exprs.isNotDistinct(sides.get(0), sides.get(1)).equals(condition))
                .findFirst()
                .orElse(List.of());
    }
}
