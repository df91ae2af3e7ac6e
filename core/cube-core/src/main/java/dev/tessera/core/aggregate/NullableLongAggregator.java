package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import java.util.Arrays;

/** An aggregate with a long for each group, which is NULL until the group has seen a value. */
abstract class NullableLongAggregator implements Aggregator {
    long[] values = {};
    boolean[] seen = {};
    private final long identity;

    NullableLongAggregator(long identity) {
        this.identity = identity;
    }

    final void reserve(int groupCount) {
        int before = values.length;
        if (before < groupCount) {
            values = Arrays.copyOf(values, Math.max(groupCount, 2 * before));
            seen = Arrays.copyOf(seen, values.length);
            if (identity != 0) {
                Arrays.fill(values, before, values.length, identity);
            }
        }
    }

    final LongVector vector(DataType type, int groupCount) {
        reserve(groupCount);
        boolean[] nulls = null;
        for (int group = 0; group < groupCount; group++) {
            if (!seen[group]) {
                nulls = nulls == null ? new boolean[groupCount] : nulls;
                nulls[group] = true;
                values[group] = 0;
            }
        }
        return new LongVector(type, values, nulls, groupCount);
    }

    @Override
    public long memoryBytes() {
        return 9L * values.length;
    }
}
