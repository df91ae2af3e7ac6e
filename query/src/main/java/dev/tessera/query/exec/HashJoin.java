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
import org.jspecify.annotations.Nullable;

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
    public static HashJoin of(PlanNode left, PlanNode right, JoinKind kind, List<Expr> conditions) {
        Set<Column> rightColumns = new HashSet<>(right.columns());
        List<Key> keys = new ArrayList<>();
        List<Expr> rest = new ArrayList<>();
        for (Expr condition : conditions) {
            key(condition, rightColumns).ifPresentOrElse(keys::add, () -> rest.add(condition));
        }
        return new HashJoin(left, right, kind, List.copyOf(keys), Exprs.and(rest));
    }

    @Override
    public List<Column> columns() {
        return Columns.concat(left.columns(), right.columns());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new HashJoin(inputs.get(0), inputs.get(1), kind, keys, residual);
    }

    @Override
    public Operator open(Execution execution) {
        return new Running(left.open(execution), right.open(execution), this, execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        String label = "Join " + kind + " on ("
                + Columns.render(keys.stream().map(Key::left).toList()) + ") = ("
                + Columns.render(keys.stream().map(Key::right).toList()) + ")"
                + (residual.equals(Exprs.TRUE) ? "" : " and " + ExprSql.render(residual));
        return explainAs(label, execution);
    }

    private static final class Running implements Operator {
        private final Operator left;
        private final Operator right;
        private final HashJoin join;
        private final Execution execution;
        private final Budget.Reservation memory;
        private @Nullable JoinTable table;
        private volatile boolean ended;

        Running(Operator left, Operator right, HashJoin join, Execution execution) {
            this.left = left;
            this.right = right;
            this.join = join;
            this.execution = execution;
            this.memory = execution.budget().reserve();
        }

        @Override
        public @Nullable Morsels next() {
            // Closed by another thread, it must fail rather than seem to have ended.
            boolean over = ended;
            execution.budget().check();
            if (over) {
                return null;
            }
            JoinTable built = table != null
                    ? table
                    : new JoinTable(
                            join,
                            RowBuffer.collect(right, join.right().columns(), memory, execution),
                            memory,
                            execution);
            table = built;
            Morsels probes = left.next();
            if (probes != null) {
                return built.probe(probes);
            }
            ended = true;
            return join.kind() == JoinKind.FULL ? built.unmatched() : null;
        }

        @Override
        public void close() {
            try (left;
                    right) {
                ended = true;
                table = null;
                memory.close();
            }
        }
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

    /** The operands of an IS NOT DISTINCT FROM, which is written out with OR; none for any other condition. */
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
