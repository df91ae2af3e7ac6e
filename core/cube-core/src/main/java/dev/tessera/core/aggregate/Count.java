package dev.tessera.core.aggregate;

import static dev.tessera.core.aggregate.AggregateProperty.ADDITIVE;
import static dev.tessera.core.aggregate.AggregateProperty.COUNTS_VALUES;
import static dev.tessera.core.aggregate.AggregateProperty.STANDARD_SQL;
import static dev.tessera.core.aggregate.AggregateProperty.ZERO_FOR_NO_ROWS;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** COUNT. Its state is the count. */
final class Count extends StoredAggregate {
    Count() {
        super("COUNT", List.of(Parameter.VALUE), STANDARD_SQL, COUNTS_VALUES, ADDITIVE, ZERO_FOR_NO_ROWS);
    }

    @Override
    public Optional<AggregateDefinition> withDistinct() {
        return Optional.of(AggregateDefinitions.COUNT_DISTINCT);
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        return DataType.BIGINT;
    }

    @Override
    Vector lift(List<DataType> arguments, List<Vector> values) {
        Vector counted = values.get(0);
        if (counted instanceof DictionaryVector encoded && encoded.dictionary().size() < encoded.size()) {
            return lift(arguments, List.of(encoded.dictionary())).select(encoded.ids(), encoded.size());
        }
        long[] counts = new long[counted.size()];
        for (int row = 0; row < counts.length; row++) {
            counts[row] = counted.isNull(row) ? 0 : 1;
        }
        return LongVector.of(DataType.BIGINT, counts);
    }

    @Override
    Aggregator newAggregator(List<DataType> arguments) {
        return new Counter();
    }

    private static final class Counter implements Aggregator {
        private long[] totals = {};

        @Override
        public void merge(int[] groups, Vector states, int groupCount) {
            long[] sums = reserve(groupCount);
            long[] counts = ((LongVector) states).values();
            if (groupCount == 1) {
                long sum = 0;
                for (int row = 0, size = states.size(); row < size; row++) {
                    sum += counts[row];
                }
                sums[0] += sum;
                return;
            }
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
}
