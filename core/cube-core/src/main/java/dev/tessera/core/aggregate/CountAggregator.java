package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.Arrays;

final class CountAggregator implements Aggregator {
    private long[] totals = {};

    @Override
    public void merge(int[] groups, Vector states, int groupCount) {
        long[] sums = reserve(groupCount);
        long[] counts = ((LongVector) states).values();
        for (int row = 0, size = states.size(); row < size; row++) {
            sums[groups[row]] += counts[row];
        }
    }

    @Override
    public Vector states(int groupCount) {
        return new LongVector(DataType.BIGINT, reserve(groupCount), null, groupCount);
    }

    @Override
    public long memoryBytes() {
        return 8L * totals.length;
    }

    private long[] reserve(int groupCount) {
        if (totals.length < groupCount) {
            totals = Arrays.copyOf(totals, Math.max(groupCount, 2 * totals.length));
        }
        return totals;
    }
}
