package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.query.exec.HashJoin.Side;
import org.jspecify.annotations.Nullable;

/**
 * Joins two spools, and closes them. It indexes as many build rows as fit, passes all probe rows by, and goes on to the next
 * chunk. Whether a probe row has a partner is known only after the last, so that is kept for each, in a byte.
 */
final class ChunkedJoin implements Operator {
    private final JoinLayout layout;
    private final Side probeSide;
    private final RowSpool build;
    private final RowSpool probe;
    private final Execution execution;
    private final Budget.Reservation tableMemory;
    private final Budget.Reservation foundMemory;
    /** By batch of the probe side; null if there is one chunk, or the join does not care. */
    private byte @Nullable [][] found;

    private @Nullable JoinTable table;
    private int batchesIndexed;
    private boolean begun;

    ChunkedJoin(JoinLayout layout, RowSpool build, RowSpool probe, Execution execution) {
        this.layout = layout;
        this.probeSide = layout.join().build().other();
        this.build = build;
        this.probe = probe;
        this.execution = execution;
        this.tableMemory = execution.budget().reserve();
        this.foundMemory = execution.budget().reserve();
    }

    @Override
    public @Nullable Morsels next() {
        Morsels ofTable = table == null ? null : table.finish();
        table = null;
        if (ofTable != null) {
            return ofTable;
        }
        if (!begun || batchesIndexed < build.batches()) {
            return probeNextChunk();
        }
        byte[][] all = found;
        found = null;
        return all == null
                ? null
                : new Morsels(all.length, probe.rows(), (morsel, worker) -> {
                    ColumnBatch batch = probe.read(morsel);
                    return Batches.of(layout.finish(probeSide, batch, 0, batch.size(), all[morsel]));
                });
    }

    @Override
    public void close() {
        try (build;
                probe;
                tableMemory) {
            foundMemory.close();
        }
    }

    private Morsels probeNextChunk() {
        JoinTable chunk = nextChunk();
        table = chunk;
        Morsels batches = probe.morsels();
        if (!begun && batchesIndexed < build.batches() && layout.tracks(probeSide)) {
            foundMemory.set(probe.rows());
            found = new byte[batches.count()][];
        }
        begun = true;
        byte[][] all = found;
        if (all == null) {
            return chunk.probe(batches);
        }
        return new Morsels(batches.count(), chunk.work(batches), (morsel, worker) -> {
            ColumnBatch batch = probe.read(morsel);
            all[morsel] = all[morsel] == null ? new byte[batch.size()] : all[morsel];
            return chunk.probe(batch, all[morsel], worker);
        });
    }

    private JoinTable nextChunk() {
        tableMemory.close();
        BuildRows rows = new BuildRows(layout);
        while (batchesIndexed < build.batches() && rows.tryAdd(build.read(batchesIndexed), tableMemory)) {
            batchesIndexed++;
        }
        return new JoinTable(layout, rows, tableMemory, execution);
    }
}
