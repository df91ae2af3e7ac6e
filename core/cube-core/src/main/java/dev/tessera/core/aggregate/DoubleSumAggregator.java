package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;

final class DoubleSumAggregator extends NullableLongAggregator {
    DoubleSumAggregator() {
        super(Values.encodeDouble(0));
    }

    @Override
    public void merge(int[] groups, Vector states, int groupCount) {
        reserve(groupCount);
        LongVector addends = (LongVector) states;
        for (int row = 0; row < addends.size(); row++) {
            if (!addends.isNull(row)) {
                int group = groups[row];
                values[group] = Values.encodeDouble(
                        Values.decodeDouble(values[group]) + Values.decodeDouble(addends.values()[row]));
                seen[group] = true;
            }
        }
    }

    @Override
    public Vector states(int groupCount) {
        return vector(DataType.DOUBLE, groupCount);
    }
}
