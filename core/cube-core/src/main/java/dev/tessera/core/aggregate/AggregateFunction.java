package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import java.util.List;

/** A {@link StoredAggregate} over arguments of given types. */
public record AggregateFunction(StoredAggregate aggregate, List<DataType> inputs) {
    public DataType resultType() {
        return aggregate.resultType(inputs);
    }

    /** The type of a vector of states in the given physical form. */
    public DataType stateType(boolean asBytes) {
        return aggregate.stateType(inputs, asBytes);
    }

    /** The state of each single row, from a vector for each argument. */
    public Vector lift(List<Vector> values) {
        return aggregate.lift(inputs, values);
    }

    public Aggregator newAggregator() {
        return aggregate.newAggregator(inputs);
    }

    /** The values of states, for an aggregate that takes no options. */
    public Vector finish(Vector states) {
        return aggregate.finish(
                new AggregateDefinition.Merged(List.of(states), List.of(this), List.of(), inputs::toString));
    }
}
