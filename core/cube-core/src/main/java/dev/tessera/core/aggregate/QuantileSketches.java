package dev.tessera.core.aggregate;

import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;

/** The states of an approximate percentile: the values while they are few, then KLL with a rank error under 1%. */
public final class QuantileSketches implements CollectionAggregator.Reducer {
    private static final int K = 400;
    private static final int MAX_INLINE = 1024;

    QuantileSketches() {}

    @Override
    public void reduce(CollectionAggregator.Cell cell) {
        if (cell.to - cell.from <= (cell.summaries.isEmpty() ? MAX_INLINE : 0) && cell.summaries.size() <= 1) {
            Arrays.sort(cell.members, cell.from, cell.to);
            return;
        }
        KllDoublesSketch merged = KllDoublesSketch.newHeapInstance(K);
        cell.summaries.forEach(summary -> merged.merge(sketch((SketchBytes) summary)));
        for (int i = cell.from; i < cell.to; i++) {
            merged.update(Values.decodeDouble(cell.members[i]));
        }
        cell.to = cell.from;
        cell.summarize(new SketchBytes(merged.toByteArray()));
    }

    /** For each state, the least value that {@code fraction} of its values do not exceed; NULL if it has none. */
    public static Vector quantiles(CollectionVector states, double fraction) {
        VectorBuilder quantiles = new VectorBuilder(DataType.DOUBLE, states.size());
        for (int row = 0; row < states.size(); row++) {
            int count = states.offsets()[row + 1] - states.offsets()[row];
            if (states.summary(row) instanceof SketchBytes bytes
                    && !sketch(bytes).isEmpty()) {
                quantiles.appendDouble(sketch(bytes).getQuantile(fraction));
            } else if (count == 0) {
                quantiles.appendNull();
            } else {
                int rank = BigDecimal.valueOf(fraction)
                        .multiply(BigDecimal.valueOf(count))
                        .setScale(0, RoundingMode.CEILING)
                        .intValue();
                quantiles.appendLong(states.members()[states.offsets()[row] + Math.max(rank - 1, 0)]);
            }
        }
        return quantiles.build();
    }

    private static KllDoublesSketch sketch(SketchBytes summary) {
        return KllDoublesSketch.heapify(Memory.wrap(summary.bytes()));
    }
}
