package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.aggregate.Moments;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.AggregateCall.Kind;
import dev.tessera.sql.expr.ExprSql;
import java.math.BigInteger;
import java.util.List;

/** Finishes averages and variances. Their states count in units of a decimal's last digit, which {@code scale} names. */
final class Statistics {
    /** A difference that is this many times its rounding error has nine good digits. */
    private static final double NINE_DIGITS = 1e9;

    private Statistics() {}

    static Vector averages(Vector sums, LongVector counts, int scale) {
        double unit = Math.pow(10, scale);
        VectorBuilder values = new VectorBuilder(DataType.DOUBLE, sums.size());
        for (int row = 0; row < sums.size(); row++) {
            long count = counts.values()[row];
            if (count == 0) {
                values.appendNull();
            } else {
                values.appendDouble(Products.asDouble(sums, row) / (count * unit));
            }
        }
        return values.build();
    }

    /** The states are {@link Moments}, or else the sum, the count and the sum of squares. */
    static Vector variances(AggregateCall call, List<Vector> states, int scale) {
        int lostDegrees = call.kind() == Kind.VAR_SAMP || call.kind() == Kind.STDDEV_SAMP ? 1 : 0;
        boolean root = call.kind() == Kind.STDDEV_POP || call.kind() == Kind.STDDEV_SAMP;
        boolean moments = states.size() == 1;
        double unit = Math.pow(10, scale);
        Vector first = states.get(0);
        VectorBuilder values = new VectorBuilder(DataType.DOUBLE, first.size());
        for (int row = 0; row < first.size(); row++) {
            long count = moments ? Moments.count((BytesVector) first, row) : ((LongVector) states.get(1)).values()[row];
            if (count <= lostDegrees) {
                values.appendNull();
            } else {
                double deviations = moments
                        ? Moments.squaredDeviations((BytesVector) first, row)
                        : spread(call, first, states.get(2), count, row) / count;
                double variance = deviations / (count - lostDegrees) / unit / unit;
                values.appendDouble(root ? Math.sqrt(variance) : variance);
            }
        }
        return values.build();
    }

    /** The count times the sum of squares, less the squared sum. The two are close, so integers are subtracted as such. */
    private static double spread(AggregateCall call, Vector sums, Vector squares, long count, int row) {
        if (sums.type().kind() != DataType.Kind.DOUBLE) {
            return Products.asInteger(squares, row)
                    .multiply(BigInteger.valueOf(count))
                    .subtract(Products.asInteger(sums, row).pow(2))
                    .doubleValue();
        }
        double sum = Products.asDouble(sums, row);
        double total = count * Products.asDouble(squares, row);
        double spread = total - sum * sum;
        // The rounding errors of a sum usually grow with the root of the count, but those of equal values all fall one
        // way.
        double least = Math.ulp(1.0) * total * Math.max(NINE_DIGITS * Math.sqrt((double) count), 4.0 * count);
        if (count > 1 && spread < least) {
            throw new TesseraException(
                    ErrorCode.EVALUATION,
                    "The stored sums of doubles cannot give the variance of values so close to " + sum / count
                            + ". Add to `measures`: \"VARIANCE(" + ExprSql.render(call.argument()) + ")\".");
        }
        return spread;
    }
}
