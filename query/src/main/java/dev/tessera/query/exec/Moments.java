package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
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
    /** A difference that is this many times its rounding error has six good digits. */
    private static final double SIX_DIGITS = 1e6;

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
            return roundedSpread(Products.asDouble(sums, row), Products.asDouble(squares, row), count);
        }
        return Products.asInteger(squares, row)
                .multiply(BigInteger.valueOf(count))
                .subtract(Products.asInteger(sums, row).pow(2))
                .doubleValue();
    }

    /**
     * The rounding errors of a sum usually grow with the root of the count. Those of equal values can all fall one way, so a
     * spread that they could explain is let through: nothing in the sums tells it from that of a constant.
     */
    private static double roundedSpread(double sum, double squares, long count) {
        double spread = count * squares - sum * sum;
        double rounding = Math.ulp(1.0) * count * squares;
        boolean mayBeConstant = spread <= 4 * rounding * count;
        if (!mayBeConstant && spread < SIX_DIGITS * rounding * Math.sqrt((double) count)) {
            throw new TesseraException(
                    ErrorCode.EVALUATION,
                    "A variance of values so close to " + sum / count
                            + " would have fewer than six good digits from the sums of a double."
                            + " Make the column a decimal, or subtract a constant in the measures and the query.");
        }
        return Math.max(0, spread);
    }
}
