package dev.tessera.core.aggregate;

import static dev.tessera.core.aggregate.AggregateProperty.ADDITIVE;
import static dev.tessera.core.aggregate.AggregateProperty.LINEAR;
import static dev.tessera.core.aggregate.AggregateProperty.MERGES_OWN_RESULTS;
import static dev.tessera.core.aggregate.AggregateProperty.STANDARD_SQL;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.List;

/**
 * SUM. The state of a sum of doubles is the sum. That of an exact sum is its unscaled value: a long, or 128 bits in a
 * vector where any row needs them.
 */
final class Sum extends StoredAggregate {
    static final DataType WIDE_STATE = DataType.decimal(DataType.MAX_PRECISION, 0);

    Sum() {
        super("SUM", List.of(Parameter.NUMBER), STANDARD_SQL, LINEAR, ADDITIVE, MERGES_OWN_RESULTS);
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        DataType input = arguments.get(0);
        if (input.kind() == DataType.Kind.DECIMAL) {
            return DataType.decimal(DataType.MAX_PRECISION, input.scale());
        }
        return input.integral() ? DataType.BIGINT : DataType.DOUBLE;
    }

    @Override
    DataType stateType(List<DataType> arguments, boolean asBytes) {
        return !exact(arguments) ? DataType.DOUBLE : asBytes ? WIDE_STATE : DataType.BIGINT;
    }

    @Override
    Vector lift(List<DataType> arguments, List<Vector> values) {
        Vector flat = values.get(0).flatten();
        if (flat instanceof BytesVector wide) {
            return new BytesVector(stateType(arguments, true), wide.bytes(), wide.offsets(), wide.nulls(), wide.size());
        }
        LongVector narrow = (LongVector) flat;
        return new LongVector(stateType(arguments, false), narrow.values(), narrow.nulls(), narrow.size());
    }

    @Override
    Aggregator newAggregator(List<DataType> arguments) {
        return exact(arguments) ? new ExactSumAggregator() : new DoubleSumAggregator();
    }

    @Override
    public Vector finish(Merged merged) {
        AggregateFunction sum = merged.functions().get(0);
        Vector states = merged.states().get(0);
        return exact(sum.inputs()) ? ExactSumAggregator.finish(states, sum.resultType()) : states;
    }

    private static boolean exact(List<DataType> arguments) {
        return arguments.get(0).kind() != DataType.Kind.DOUBLE;
    }
}
