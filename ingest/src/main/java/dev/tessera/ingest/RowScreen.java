package dev.tessera.ingest;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.model.CubeModel;
import dev.tessera.ingest.lookup.Lookups;
import dev.tessera.ingest.row.RowRejects;
import java.util.Arrays;
import java.util.BitSet;

/** Finds the rows that an {@link IngestPipeline} would reject, and stores nothing. Not thread-safe. */
public final class RowScreen {
    private final PeriodAssigner assigner;
    private final RowTransform transform;
    private final Lookups lookups;

    public RowScreen(CubeModel model, Lookups lookups, AcceptedTimes acceptedTimes) {
        this.assigner = new PeriodAssigner(model, acceptedTimes);
        this.transform = new RowTransform(model, RowTransform.outputs(model));
        this.lookups = lookups;
    }

    /** Takes the columns of the cube's {@code Projection}. */
    public BitSet rejected(ColumnBatch batch) {
        BitSet rejected = new BitSet();
        RowRejects rejects = (row, reason) -> rejected.set(row);
        PeriodAssigner.Assigned assigned = assigner.assign(batch, rejects);
        transform.apply(batch, Arrays.copyOf(assigned.rows(), assigned.count()), lookups, rejects);
        return rejected;
    }
}
