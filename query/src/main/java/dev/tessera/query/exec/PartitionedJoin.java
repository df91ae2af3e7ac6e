package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.query.exec.HashJoin.Side;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins inputs whose build side does not fit in memory. Both are divided on disk by their keys, and each pair of partitions
 * is joined on its own. One that is still too large is divided again, unless most of it has one key.
 */
final class PartitionedJoin implements Operator {
    private static final int PARTITIONS = 32;
    private static final int MAX_LEVEL = 4;

    private final JoinLayout layout;
    private final List<HashJoin.Key> keys;
    private final int level;
    private final Execution execution;
    private final HashPartitions build;
    private final HashPartitions probe;
    private volatile Operator current = Operators.none();
    private int begun;

    /** The level tells how often the rows have been divided before. */
    PartitionedJoin(JoinLayout layout, int level, Execution execution) {
        this.layout = layout;
        this.keys = layout.certainKeys();
        this.level = level;
        this.execution = execution;
        int count = keys.isEmpty() ? 1 : PARTITIONS;
        this.build = new HashPartitions(count, level, execution.budget(), null);
        this.probe = new HashPartitions(count, level, execution.budget(), null);
    }

    /** All rows are added before any is asked for. Safe for many threads. */
    void add(Side side, ColumnBatch batch) {
        (side == layout.join().build() ? build : probe).add(batch, layout.keys(keys, side, batch));
    }

    /** Has all workers add an operator's rows, and closes it. */
    void addAll(Side side, Operator rows) {
        try (rows) {
            Workers workers = execution.workers();
            for (Morsels next = rows.next(); next != null; next = rows.next()) {
                Morsels morsels = next;
                workers.run(workers.threadsFor(morsels.work()), morsels.count(), (morsel, worker) -> {
                    Batches batches = morsels.reader().read(morsel, worker);
                    for (ColumnBatch batch = batches.next(); batch != null; batch = batches.next()) {
                        add(side, batch);
                    }
                });
            }
        }
    }

    @Override
    public @Nullable Morsels next() {
        Morsels morsels = current.next();
        for (; morsels == null && begun < build.count(); morsels = current.next()) {
            current.close();
            begin(build.get(begun), probe.get(begun));
            begun++;
        }
        return morsels;
    }

    @Override
    public void close() {
        try (build;
                probe) {
            current.close();
        }
    }

    private void begin(RowSpool buildRows, RowSpool probeRows) {
        long allRows = IntStream.range(0, build.count())
                .mapToLong(partition -> build.get(partition).rows())
                .sum();
        long needed = BuildRows.peakBytes(layout, buildRows.rows(), buildRows.bytes());
        // A second pass over the probe rows costs less than writing them again.
        boolean fits = needed / 2 <= execution.budget().reserve().allowance();
        if (fits || level == MAX_LEVEL || buildRows.rows() > allRows / 2) {
            current = new ChunkedJoin(layout, buildRows, probeRows, execution);
            return;
        }
        PartitionedJoin finer = new PartitionedJoin(layout, level + 1, execution);
        current = finer;
        Side side = layout.join().build();
        finer.addAll(side, Operators.once(buildRows::morsels, buildRows::close));
        finer.addAll(side.other(), Operators.once(probeRows::morsels, probeRows::close));
    }
}
