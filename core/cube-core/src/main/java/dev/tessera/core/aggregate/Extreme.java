package dev.tessera.core.aggregate;

import static dev.tessera.core.aggregate.AggregateProperty.IGNORES_REPEATS;
import static dev.tessera.core.aggregate.AggregateProperty.MERGES_OWN_RESULTS;
import static dev.tessera.core.aggregate.AggregateProperty.STANDARD_SQL;

import com.google.common.collect.Lists;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import java.util.List;

/** MIN or MAX. Its state is the value. */
final class Extreme extends StoredAggregate {
    private final boolean greatest;
    private final List<String> sqlNames;

    Extreme(String name, boolean greatest, String... aliases) {
        super(name, List.of(Parameter.VALUE), STANDARD_SQL, IGNORES_REPEATS, MERGES_OWN_RESULTS);
        this.greatest = greatest;
        this.sqlNames = Lists.asList(name, aliases);
    }

    @Override
    public List<String> sqlNames() {
        return sqlNames;
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        return arguments.get(0);
    }

    @Override
    Vector lift(List<DataType> arguments, List<Vector> values) {
        return values.get(0).flatten();
    }

    @Override
    Aggregator newAggregator(List<DataType> arguments) {
        DataType type = arguments.get(0);
        return type.storedAsBytes()
                ? new BytesExtremeAggregator(type, greatest)
                : new LongExtremeAggregator(type, greatest);
    }
}
