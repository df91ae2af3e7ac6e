package dev.tessera.core.aggregate;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.util.Arrays;

/** MIN or MAX of a type stored as bytes. */
final class BytesExtremeAggregator implements Aggregator {
    private static final int BYTES_PER_ARRAY = 20;

    private final DataType type;
    private final int direction;
    private byte[][] best = {};
    private long valueBytes;

    BytesExtremeAggregator(DataType type, boolean greatest) {
        this.type = type;
        this.direction = greatest ? 1 : -1;
    }

    @Override
    public void merge(int[] groups, Vector states, int groupCount) {
        if (best.length < groupCount) {
            best = Arrays.copyOf(best, Math.max(groupCount, 2 * best.length));
        }
        BytesVector candidates = (BytesVector) states;
        for (int row = 0; row < candidates.size(); row++) {
            if (candidates.isNull(row)) {
                continue;
            }
            byte[] current = best[groups[row]];
            int from = candidates.offsets()[row];
            int to = candidates.offsets()[row + 1];
            if (current != null
                    && direction * Arrays.compareUnsigned(candidates.bytes(), from, to, current, 0, current.length)
                            <= 0) {
                continue;
            }
            // Rising values, such as times, win row after row, so the array is reused where it fits.
            if (current == null || current.length != to - from) {
                valueBytes += to - from - (current == null ? 0 : current.length);
                current = new byte[to - from];
                best[groups[row]] = current;
            }
            System.arraycopy(candidates.bytes(), from, current, 0, current.length);
        }
    }

    @Override
    public Vector states(int groupCount) {
        VectorBuilder states = new VectorBuilder(type, groupCount);
        for (int group = 0; group < groupCount; group++) {
            if (group >= best.length || best[group] == null) {
                states.appendNull();
            } else {
                states.appendBytes(best[group], 0, best[group].length);
            }
        }
        return states.build();
    }

    @Override
    public long memoryBytes() {
        return (long) BYTES_PER_ARRAY * best.length + valueBytes;
    }
}
