package dev.tessera.core.aggregate;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.Arrays;
import java.util.List;

/** The value of a scalar subquery. A second row is an error. */
final class SingleValue extends AggregateDefinition {
    SingleValue() {
        super("SINGLE_VALUE", List.of(Parameter.NULLABLE_VALUE), AggregateProperty.STANDARD_SQL);
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        return arguments.get(0);
    }

    @Override
    public List<List<Source>> recipes() {
        return List.of(List.of(AggregateDefinitions.MIN.source(), new Source(AggregateDefinitions.COUNT, Input.ROWS)));
    }

    @Override
    public Vector finish(Merged merged) {
        LongVector counts = (LongVector) merged.states().get(1);
        if (Arrays.stream(counts.values(), 0, counts.size()).anyMatch(count -> count > 1)) {
            throw new TesseraException(
                    ErrorCode.EVALUATION, "A subquery that stands for one value gave more than one row");
        }
        return merged.states().get(0);
    }
}
