package dev.tessera.core.aggregate;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.util.List;

/** AVG, from a sum and a count. */
final class Average extends AggregateDefinition {
    Average() {
        super("AVG", List.of(Parameter.NUMBER), AggregateProperty.STANDARD_SQL);
    }

    @Override
    public DataType resultType(List<DataType> arguments) {
        return DataType.DOUBLE;
    }

    @Override
    public List<List<Source>> recipes() {
        return List.of(List.of(AggregateDefinitions.SUM.source(), AggregateDefinitions.COUNT.source()));
    }

    @Override
    public Vector finish(Merged merged) {
        Vector sums = merged.states().get(0);
        long[] counts = ((LongVector) merged.states().get(1)).values();
        double unit = Math.pow(10, merged.functions().get(0).inputs().get(0).scale());
        VectorBuilder values = new VectorBuilder(DataType.DOUBLE, sums.size());
        for (int row = 0; row < sums.size(); row++) {
            if (counts[row] == 0) {
                values.appendNull();
            } else {
                values.appendDouble(Unscaled.asDouble(sums, row) / (counts[row] * unit));
            }
        }
        return values.build();
    }
}
