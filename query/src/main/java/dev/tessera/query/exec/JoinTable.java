package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Rows;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.group.Ranking;
import dev.tessera.core.model.Expr;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.JoinKind;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.Exprs;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The indexed right side of a running {@link HashJoin}. */
final class JoinTable {
    private final HashJoin join;
    private final Budget budget;
    private final ColumnBatch right;
    private final Grouper index;
    /** The right rows, those of key {@code k} from {@code starts[k]} up to {@code starts[k + 1]}. */
    private final int[] rowsByKey;

    private final int[] starts;
    private final UnaryOperator<ColumnBatch> leftKeys;
    private final @Nullable Evaluator residual;
    private final BitSet matchedRight = new BitSet();

    JoinTable(HashJoin join, ColumnBatch right, Execution execution) {
        this.join = join;
        this.budget = execution.budget();
        this.right = right;
        List<Expr> rightKeys = join.keys().stream().map(HashJoin.Key::right).toList();
        this.index = new Grouper(rightKeys.stream().map(Expr::type).toList());
        int[] groups = index.assign(
                execution.projection(rightKeys, join.right().columns()).apply(right));
        budget.reserve().set(index.memoryBytes());
        this.rowsByKey = new Ranking(groups, index.groupCount()).sortedRows();
        this.starts = new int[index.groupCount() + 1];
        for (int group : groups) {
            starts[group + 1]++;
        }
        for (int group = 0; group < index.groupCount(); group++) {
            starts[group + 1] += starts[group];
        }
        this.leftKeys = execution.projection(
                join.keys().stream().map(HashJoin.Key::left).toList(),
                join.left().columns());
        this.residual = join.residual().equals(Exprs.TRUE)
                ? null
                : execution.compile(
                        join.residual(),
                        Columns.concat(join.left().columns(), join.right().columns()));
    }

    Operator probe(ColumnBatch left) {
        BitSet matched = new BitSet();
        Operator pairs = new Pairs(left, groupsOf(left), matched);
        return join.kind() == JoinKind.INNER
                ? pairs
                : Operators.concat(List.of(pairs, Operators.lazy(() -> Operators.of(List.of(lone(left, matched))))));
    }

    /** After all probing, the right rows that found no partner. */
    Operator unmatched() {
        matchedRight.flip(0, right.size());
        ColumnBatch rows = select(right, matchedRight);
        return Operators.of(List.of(beside(Operators.nulls(join.left().columns(), rows.size()), rows)));
    }

    private int[] groupsOf(ColumnBatch left) {
        ColumnBatch keys = leftKeys.apply(left);
        int[] groups = index.find(keys);
        for (int key = 0; key < join.keys().size(); key++) {
            for (int row = 0; !join.keys().get(key).nullsMatch() && row < groups.length; row++) {
                if (keys.column(key).isNull(row)) {
                    groups[row] = -1;
                }
            }
        }
        return groups;
    }

    /** The left rows that come out without a right one. */
    private ColumnBatch lone(ColumnBatch left, BitSet matched) {
        matched.flip(0, left.size());
        ColumnBatch rows = select(left, matched);
        return beside(rows, Operators.nulls(join.right().columns(), rows.size()));
    }

    private static ColumnBatch select(ColumnBatch batch, BitSet rows) {
        return batch.select(rows.stream().toArray(), rows.cardinality());
    }

    private static ColumnBatch beside(ColumnBatch left, ColumnBatch right) {
        return new ColumnBatch(Columns.concat(left.columns(), right.columns()), left.size());
    }

    /** The matches of one left batch, a bounded number at a time.  */
    private final class Pairs implements Operator {
        private final ColumnBatch left;
        private final int[] groups;
        private final BitSet matched;
        private final int[] leftRows = new int[ColumnBatch.TARGET_SIZE];
        private final int[] rightRows = new int[ColumnBatch.TARGET_SIZE];
        private int row;
        private int partner;

        Pairs(ColumnBatch left, int[] groups, BitSet matched) {
            this.left = left;
            this.groups = groups;
            this.matched = matched;
        }

        @Override
        public @Nullable ColumnBatch next() {
            for (int count = fill(); count > 0; count = fill()) {
                ColumnBatch pairs = beside(left.select(leftRows, count), right.select(rightRows, count));
                int[] kept = residual == null ? Rows.range(0, count) : residual.matches(pairs);
                for (int pair : kept) {
                    matched.set(leftRows[pair]);
                    matchedRight.set(rightRows[pair]);
                }
                if (kept.length > 0) {
                    return kept.length == count ? pairs : pairs.select(kept, kept.length);
                }
            }
            return null;
        }

        private int fill() {
            budget.check();
            int count = 0;
            while (count < leftRows.length && row < groups.length) {
                int group = groups[row];
                if (group >= 0 && starts[group] + partner < starts[group + 1]) {
                    leftRows[count] = row;
                    rightRows[count++] = rowsByKey[starts[group] + partner++];
                } else {
                    row++;
                    partner = 0;
                }
            }
            return count;
        }
    }
}
