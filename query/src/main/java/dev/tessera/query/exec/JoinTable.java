package dev.tessera.query.exec;

import com.google.common.base.Suppliers;
import com.google.common.math.LongMath;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.query.exec.HashJoin.Nulls;
import dev.tessera.query.exec.HashJoin.Side;
import dev.tessera.query.join.BuildKeyFilter;
import dev.tessera.query.join.JoinIndex;
import dev.tessera.query.join.Keys;
import dev.tessera.query.join.Tasks;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The indexed build side of a running {@link HashJoin}, or a part of it. Workers probe it at the same time. */
final class JoinTable {
    private final JoinLayout layout;
    private final HashJoin join;
    private final ColumnBatch rows;
    private final Budget.Reservation memory;
    private final Execution execution;
    private final JoinIndex index;
    /** What each row has found, if that is tracked. Workers only ever write the same value. */
    private final byte[] found;

    private final IntFunction<JoinProbe> probes;
    private final IntFunction<Doubts> doubts;
    /** For NOT IN, by the certain keys: the rows that are NULL in another key, and all rows. */
    private final @Nullable JoinIndex withNull;

    private final Supplier<JoinIndex> all;

    /** The reservation comes to hold what the table does. */
    JoinTable(JoinLayout layout, BuildRows built, Budget.Reservation memory, Execution execution) {
        this.layout = layout;
        this.join = layout.join();
        this.rows = built.takeJoined(execution.workers());
        this.memory = memory;
        this.execution = execution;
        this.found = new byte[layout.tracks(join.build()) ? rows.size() : 0];
        this.index = index(join.keys(), null, execution.workers().threadsFor(rows.size()));
        memory.set(
                BuildRows.memoryBytes(rows) + index.memoryBytes() + (long) BuildKeyFilter.BYTES_PER_ROW * rows.size());
        boolean[] doubtful = doubtful(join.build(), rows);
        this.withNull = doubtful == null ? null : extraIndex(doubtful);
        this.all = Suppliers.memoize(() -> extraIndex(null));
        this.probes = execution.workers().each(() -> new JoinProbe(layout, rows, index, join.residual(), execution));
        this.doubts = execution.workers().each(() -> new Doubts());
        // A bad constant fails the statement even if there are no rows.
        JoinProbe unused = probes.apply(0);
    }

    /** One worker's search for the pairs that leave NOT IN unknown. */
    private final class Doubts {
        private final Supplier<JoinProbe> amongAll = Suppliers.memoize(() -> probe(all.get()));
        private final @Nullable JoinProbe amongNulls = withNull == null ? null : probe(withNull);

        void note(ColumnBatch batch, byte[] own) {
            ColumnBatch keys = layout.keys(layout.certainKeys(), Side.LEFT, batch);
            if (amongNulls != null) {
                amongNulls.notePartners(batch, amongNulls.find(keys), own, JoinLayout.UNKNOWN);
            }
            boolean[] doubtful = doubtful(Side.LEFT, batch);
            if (doubtful != null) {
                int[] firsts = amongAll.get().find(keys);
                Arrays.setAll(firsts, row -> doubtful[row] ? firsts[row] : -1);
                amongAll.get().notePartners(batch, firsts, own, JoinLayout.UNKNOWN);
            }
        }

        private JoinProbe probe(JoinIndex candidates) {
            return new JoinProbe(layout, rows, candidates, layout.mightMatch(), execution);
        }
    }

    /** Whether no row can have a partner. */
    boolean isEmpty() {
        return index.isEmpty();
    }

    /** Tells the probe side which keys there are. Its rows without a partner must not matter. */
    void restrict(Operator probe) {
        ColumnBatch keys = layout.keys(join.keys(), join.build(), rows);
        Side side = join.build().other();
        for (int place = 0; place < join.keys().size(); place++) {
            HashJoin.Key key = join.keys().get(place);
            if (key.nulls() != Nulls.MATCH || !Keys.hasNull(keys.column(place))) {
                probe.restrict(
                        layout.values(side).indexOf(key.on(side)),
                        new BuildKeyFilter(keys.column(place), spareBytes()));
            }
        }
    }

    /** What the join gives of these rows of the probe side, if the table is the whole build side. */
    Morsels probe(Morsels batches) {
        Side side = join.build().other();
        boolean tracked = layout.tracks(side);
        return batches.flatMap(
                worker -> batch -> {
                    byte[] own = new byte[tracked ? batch.size() : 0];
                    Batches pairs = probe(batch, own, worker);
                    return tracked ? pairs.then(() -> layout.finish(side, batch, 0, batch.size(), own)) : pairs;
                },
                work(batches));
    }

    long work(Morsels batches) {
        return LongMath.saturatedMultiply(batches.work(), index.rowsPerKey());
    }

    /** The pairs of a batch. By their end it has noted what its rows found, unless the array for that is empty. */
    Batches probe(ColumnBatch batch, byte[] own, int worker) {
        execution.budget().check();
        JoinProbe probe = probes.apply(worker);
        int[] firsts = probe.find(layout.keys(join.keys(), join.build().other(), batch));
        if (join.kind().pairs()) {
            return probe.pairs(batch, firsts, own, found);
        } else if (join.build() == Side.LEFT) {
            probe.noteBuildRows(batch, firsts, found);
        } else {
            probe.notePartners(batch, firsts, own, JoinLayout.PARTNER);
            if (layout.certainKeys().size() < join.keys().size()) {
                doubts.apply(worker).note(batch, own);
            }
        }
        return Batches.of(null);
    }

    /** After all probing, what the join gives of the table's own rows; null if it never does. */
    @Nullable
    Morsels finish() {
        int step = ColumnBatch.TARGET_SIZE;
        return found.length == 0
                ? null
                : new Morsels(
                        (found.length + step - 1) / step,
                        found.length,
                        (morsel, worker) -> Batches.of(layout.finish(
                                join.build(),
                                rows,
                                morsel * step,
                                Math.min(found.length, (morsel + 1) * step),
                                found)));
    }

    /** Which rows are NULL in a key of NOT IN; null if none is. */
    private boolean @Nullable [] doubtful(Side side, ColumnBatch batch) {
        boolean[] doubtful = null;
        for (HashJoin.Key key : join.keys()) {
            Vector column = batch.column(layout.values(side).indexOf(key.on(side)));
            if (key.nulls() == Nulls.UNKNOWN && Keys.hasNull(column)) {
                doubtful = doubtful == null ? new boolean[batch.size()] : doubtful;
                for (int row = 0; row < doubtful.length; row++) {
                    doubtful[row] |= column.isNull(row);
                }
            }
        }
        return doubtful;
    }

    /** A small part of the query's memory, and no more than a processor's cache holds. */
    private long spareBytes() {
        return Math.min(4 << 20, memory.allowance() / 32);
    }

    /** A worker may be the one to make it, and so has no helpers. */
    private JoinIndex extraIndex(boolean @Nullable [] only) {
        JoinIndex extra = index(layout.certainKeys(), only, 1);
        memory.add(extra.memoryBytes());
        return extra;
    }

    private JoinIndex index(List<HashJoin.Key> keys, boolean @Nullable [] only, int threads) {
        boolean[] nullsMatch = new boolean[keys.size()];
        for (int key = 0; key < nullsMatch.length; key++) {
            nullsMatch[key] = keys.get(key).nulls() == Nulls.MATCH;
        }
        Tasks tasks = (count, task) -> execution.workers().run(threads, count, (number, worker) -> task.accept(number));
        return new JoinIndex(layout.keys(keys, join.build(), rows), nullsMatch, only, spareBytes(), threads, tasks);
    }
}
