package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;

/** MIN or MAX of a type stored as a long. */
final class LongExtremeAggregator extends NullableLongAggregator {
    private final DataType type;
    private final boolean greatest;

    LongExtremeAggregator(DataType type, boolean greatest) {
        super(greatest ? Long.MIN_VALUE : Long.MAX_VALUE);
        this.type = type;
        this.greatest = greatest;
    }

    @Override
    public void merge(int[] groups, Vector states, int groupCount) {
        reserve(groupCount);
        long[] candidates = ((LongVector) states).values();
        boolean[] nulls = ((LongVector) states).nulls();
        for (int row = 0, size = states.size(); row < size; row++) {
            if (nulls == null || !nulls[row]) {
                int group = groups[row];
                values[group] =
                        greatest ? Math.max(values[group], candidates[row]) : Math.min(values[group], candidates[row]);
                seen[group] = true;
            }
        }
    }

    @Override
    public Vector states(int groupCount) {
        return vector(type, groupCount);
    }
}
