package dev.tessera.core.aggregate;

import static dev.tessera.core.aggregate.AggregateProperty.IGNORES_REPEATS;
import static dev.tessera.core.aggregate.AggregateProperty.KEEPS_SKETCH;
import static dev.tessera.core.aggregate.AggregateProperty.ZERO_FOR_NO_ROWS;

import com.google.common.hash.Hashing;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.List;
import java.util.Optional;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;

/** APPROX_COUNT_DISTINCT. A state is 64-bit hashes while they are few, then HLL with an error near 0.8%. */
final class ApproximateDistinctCount extends StoredAggregate {
    private static final int LOG_REGISTERS = 14;
    private static final int MAX_INLINE = 1024;

    ApproximateDistinctCount() {
        super("APPROX_COUNT_DISTINCT", List.of(Parameter.VALUES), KEEPS_SKETCH, IGNORES_REPEATS, ZERO_FOR_NO_ROWS);
    }

    @Override
    public List<String> sqlNames() {
        return List.of(name(), "APPROX_DISTINCT");
    }

    @Override
    public Optional<AggregateDefinition> withDistinct() {
        return Optional.of(this);
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        return DataType.BIGINT;
    }

    /** An exact count will do too. */
    @Override
    public List<List<Source>> recipes() {
        return List.of(List.of(source()), List.of(AggregateDefinitions.COUNT_DISTINCT.source()));
    }

    @Override
    Vector lift(List<DataType> arguments, List<Vector> values) {
        return CollectionAggregator.singletons(hashes(values.get(0).flatten()));
    }

    @Override
    Aggregator newAggregator(List<DataType> arguments) {
        Deduplicator deduplicator = new Deduplicator();
        return new CollectionAggregator(cell -> reduce(cell, deduplicator));
    }

    @Override
    public Vector finish(Merged merged) {
        if (merged.functions().get(0).aggregate().has(AggregateProperty.KEEPS_IDS)) {
            return AggregateDefinitions.COUNT_DISTINCT.finish(merged);
        }
        CollectionVector states = (CollectionVector) merged.states().get(0);
        long[] estimates = new long[states.size()];
        for (int row = 0; row < estimates.length; row++) {
            // Unlike the default estimate, the composite one does not depend on the order of arrival.
            estimates[row] = states.summary(row) instanceof SketchBytes sketch
                    ? Math.round(HllSketch.heapify(sketch.bytes()).getCompositeEstimate())
                    : states.offsets()[row + 1] - states.offsets()[row];
        }
        return LongVector.of(DataType.BIGINT, estimates);
    }

    private static void reduce(CollectionAggregator.Cell cell, Deduplicator deduplicator) {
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

    private static LongVector hashes(Vector values) {
        if (!(values instanceof BytesVector text)) {
            return (LongVector) values;
        }
        long[] hashes = new long[text.size()];
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] = Hashing.farmHashFingerprint64()
                    .hashBytes(text.bytes(), text.offsets()[row], text.length(row))
                    .asLong();
        }
        return new LongVector(DataType.BIGINT, hashes, text.nulls(), hashes.length);
    }
}
