package dev.tessera.core.aggregate;

import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;

/** The states of an approximate distinct count: 64-bit hashes while they are few, then HLL with an error near 0.8%. */
final class DistinctSketches implements CollectionAggregator.Reducer {
    private static final int LOG_REGISTERS = 14;
    private static final int MAX_INLINE = 1024;

    private final Deduplicator deduplicator = new Deduplicator();

    @Override
    public void reduce(CollectionAggregator.Cell cell) {
        cell.to = deduplicator.sortDistinct(cell.members, cell.from, cell.to);
        if (cell.to - cell.from <= (cell.summaries.isEmpty() ? MAX_INLINE : 0) && cell.summaries.size() <= 1) {
            return;
        }
        Union union = new Union(LOG_REGISTERS);
        cell.summaries.forEach(summary -> union.update(HllSketch.heapify(((SketchBytes) summary).bytes())));
        for (int i = cell.from; i < cell.to; i++) {
            union.update(cell.members[i]);
        }
        cell.to = cell.from;
        cell.summarize(new SketchBytes(union.getResult(TgtHllType.HLL_4).toCompactByteArray()));
    }

    static LongVector estimates(CollectionVector states) {
        long[] estimates = new long[states.size()];
        for (int row = 0; row < estimates.length; row++) {
            // Unlike the default estimate, the composite one does not depend on the order of arrival.
            estimates[row] = states.summary(row) instanceof SketchBytes sketch
                    ? Math.round(HllSketch.heapify(sketch.bytes()).getCompositeEstimate())
                    : states.offsets()[row + 1] - states.offsets()[row];
        }
        return LongVector.of(DataType.BIGINT, estimates);
    }
}
