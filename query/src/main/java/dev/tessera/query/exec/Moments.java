package dev.tessera.query.exec;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.query.plan.AggregateCall;
import java.math.BigInteger;
import java.util.List;

/** Finishes averages and variances from the states of a sum, a count and a sum of squares or of {@link Deviations}. */
final class Moments {
    private Moments() {}

    static Vector finish(AggregateCall.Kind kind, List<Vector> states, int scale) {
        Vector sums = states.get(0);
        long[] counts = ((LongVector) states.get(1)).values();
        int lostDegrees = kind == AggregateCall.Kind.VAR_SAMP || kind == AggregateCall.Kind.STDDEV_SAMP ? 1 : 0;
        boolean root = kind == AggregateCall.Kind.STDDEV_POP || kind == AggregateCall.Kind.STDDEV_SAMP;
        double unit = Math.pow(10, scale);
        VectorBuilder values = new VectorBuilder(DataType.DOUBLE, sums.size());
        for (int row = 0; row < sums.size(); row++) {
            long count = counts[row];
            if (count <= lostDegrees) {
                values.appendNull();
            } else if (kind == AggregateCall.Kind.AVG) {
                values.appendDouble(Products.asDouble(sums, row) / (count * unit));
            } else {
                double variance = spread(sums, states.get(2), count, row) / count / (count - lostDegrees) / unit / unit;
                values.appendDouble(root ? Math.sqrt(variance) : variance);
            }
        }
        return values.build();
    }

    /** The count times the sum of squares, less the squared sum. The two are close, so integers are subtracted as such. */
    private static double spread(Vector sums, Vector squares, long count, int row) {
        if (sums.type().kind() == DataType.Kind.DOUBLE) {
            if (squares instanceof BytesVector deviations) {
                return count * Deviations.sum(deviations, row);
            }
            double sum = Products.asDouble(sums, row);
            return Math.max(0, count * Products.asDouble(squares, row) - sum * sum);
        }
        return Products.asInteger(squares, row)
                .multiply(BigInteger.valueOf(count))
                .subtract(Products.asInteger(sums, row).pow(2))
                .doubleValue();
    }
}
