package dev.tessera.query.exec;

import com.google.common.math.LongMath;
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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The indexed right side of a running {@link HashJoin}. Workers probe it at the same time. */
final class JoinTable {
    private final HashJoin join;
    private final Budget budget;
    private final ColumnBatch right;
    private final Grouper index;
    /** The right rows, those of key {@code k} from {@code starts[k]} up to {@code starts[k + 1]}. */
    private final int[] rowsByKey;

    private final int[] starts;
    private final IntFunction<Prober> probers;
    /** For each worker, the right rows that it found a partner for. */
    private final Queue<BitSet> matchedRight = new ConcurrentLinkedQueue<>();

    /** What one worker needs to probe. */
    private record Prober(
            UnaryOperator<ColumnBatch> keys, @Nullable Evaluator residual, BitSet matchedRight) {}

    JoinTable(HashJoin join, ColumnBatch right, Budget.Reservation memory, Execution execution) {
        this.join = join;
        this.budget = execution.budget();
        this.right = right;
        List<Expr> rightKeys = join.keys().stream().map(HashJoin.Key::right).toList();
        this.index = new Grouper(rightKeys.stream().map(Expr::type).toList());
        int[] groups = index.assign(
                execution.projection(rightKeys, join.right().columns()).apply(right));
        memory.add(index.memoryBytes());
        this.rowsByKey = new Ranking(groups, index.groupCount()).sortedRows();
        this.starts = new int[index.groupCount() + 1];
        for (int group : groups) {
            starts[group + 1]++;
        }
        for (int group = 0; group < index.groupCount(); group++) {
            starts[group + 1] += starts[group];
        }
        this.probers = execution.workers().each(() -> prober(execution));
        // A bad constant fails the statement even if there are no rows.
        Prober unused = probers.apply(0);
    }

    Morsels probe(Morsels left) {
        long partners = Math.max(1, right.size() / Math.max(1, index.groupCount()));
        return left.flatMap(
                worker -> batch -> new Pairs(batch, probers.apply(worker)),
                LongMath.saturatedMultiply(left.work(), partners));
    }

    /** After all probing, the right rows that found no partner. */
    Morsels unmatched() {
        BitSet unmatched = new BitSet();
        unmatched.set(0, right.size());
        matchedRight.forEach(unmatched::andNot);
        ColumnBatch rows = select(right, unmatched);
        return Morsels.of(List.of(beside(Operators.nulls(join.left().columns(), rows.size()), rows)));
    }

    private Prober prober(Execution execution) {
        BitSet matched = new BitSet();
        matchedRight.add(matched);
        return new Prober(
                execution.projection(
                        join.keys().stream().map(HashJoin.Key::left).toList(),
                        join.left().columns()),
                join.residual().equals(Exprs.TRUE) ? null : execution.compile(join.residual(), join.columns()),
                matched);
    }

    private int[] groupsOf(ColumnBatch keys) {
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

    /** The matches of one left batch, a bounded number at a time; for an outer join, then its rows that have none. */
    private final class Pairs implements Batches {
        private final ColumnBatch left;
        private final Prober prober;
        private final int[] groups;
        private final BitSet matched = new BitSet();
        private final int[] leftRows = new int[ColumnBatch.TARGET_SIZE];
        private final int[] rightRows = new int[ColumnBatch.TARGET_SIZE];
        private int row;
        private int partner;
        private boolean ended;

        Pairs(ColumnBatch left, Prober prober) {
            this.left = left;
            this.prober = prober;
            this.groups = groupsOf(prober.keys().apply(left));
        }

        @Override
        public @Nullable ColumnBatch next() {
            if (ended) {
                return null;
            }
            for (int count = fill(); count > 0; count = fill()) {
                ColumnBatch pairs = beside(left.select(leftRows, count), right.select(rightRows, count));
                int[] kept = prober.residual() == null
                        ? Rows.range(0, count)
                        : prober.residual().matches(pairs);
                for (int index = 0; join.kind() != JoinKind.INNER && index < kept.length; index++) {
                    matched.set(leftRows[kept[index]]);
                    if (join.kind() == JoinKind.FULL) {
                        prober.matchedRight().set(rightRows[kept[index]]);
                    }
                }
                if (kept.length > 0) {
                    return kept.length == count ? pairs : pairs.select(kept, kept.length);
                }
            }
            ended = true;
            return join.kind() == JoinKind.INNER || matched.cardinality() == left.size() ? null : lone(left, matched);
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
