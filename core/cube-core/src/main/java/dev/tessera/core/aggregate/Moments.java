package dev.tessera.core.aggregate;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Merges the states of a variance: a count, a mean, and the sum of squared deviations from it, by Chan's pairwise update.
 * Plain sums of squares would not do: those of 1.7e9 and 1.7e9 + 4 have no digit left for the variance, which is 4.
 *
 * <p>The mean is kept as an <i>origin</i>, which is near one of the values, and the distance from that. So it has all its
 * digits where they matter, even for integers past 2^53. Decimals count in units of their last digit.
 *
 * <pre>
 * state: nothing for no value; the origin alone for one value that equals it;
 *        otherwise origin, count, mean less origin, sum of squared deviations. All are little-endian doubles.
 * </pre>
 */
final class Moments implements Aggregator {
    private static final int ORIGIN = 0;
    private static final int COUNT = 1;
    private static final int MEAN = 2;
    private static final int SQUARES = 3;
    private static final int WIDTH = 4;

    private double[] moments = {};

    /** The state of each row, from its value and perhaps the number of times that it occurs. */
    static Vector lift(Vector values, @Nullable LongVector weights) {
        double[] lifted = new double[WIDTH * values.size()];
        boolean doubles = values.type().kind() == DataType.Kind.DOUBLE;
        for (int row = 0, at = 0; row < values.size(); row++, at += WIDTH) {
            if (values.isNull(row)) {
                continue;
            }
            lifted[at + COUNT] = weights == null ? 1 : (double) weights.values()[row];
            if (values instanceof LongVector numbers) {
                long value = numbers.values()[row];
                // A double holds 53 bits, so the last 11 of a large integer go into the distance.
                long rest = doubles || (value > -(1L << 53) && value < 1L << 53) ? 0 : value & 0x7FF;
                lifted[at + ORIGIN] = doubles ? Values.decodeDouble(value) : (double) (value - rest);
                lifted[at + MEAN] = (double) rest;
            } else {
                BigDecimal value =
                        new BigDecimal(((BytesVector) values).decimal(row).unscaledValue());
                lifted[at + ORIGIN] = value.doubleValue();
                lifted[at + MEAN] =
                        value.subtract(new BigDecimal(lifted[at + ORIGIN])).doubleValue();
            }
        }
        return encode(lifted, values.size());
    }

    static long count(BytesVector states, int row) {
        return states.length(row) <= Double.BYTES
                ? states.length(row) / Double.BYTES
                : (long) field(bytes(states), states.offsets()[row], COUNT);
    }

    /** Of a state with some values. It is NaN if one of them is not finite. */
    static double squaredDeviations(BytesVector states, int row) {
        ByteBuffer bytes = bytes(states);
        int start = states.offsets()[row];
        boolean single = states.length(row) == Double.BYTES;
        double mean = field(bytes, start, ORIGIN) + (single ? 0 : field(bytes, start, MEAN));
        return !Double.isFinite(mean) ? Double.NaN : single ? 0 : field(bytes, start, SQUARES);
    }

    @Override
    public void merge(int[] groups, Vector given, int groupCount) {
        reserve(groupCount);
        BytesVector states = (BytesVector) given;
        ByteBuffer bytes = bytes(states);
        for (int row = 0; row < states.size(); row++) {
            int start = states.offsets()[row];
            int length = states.length(row);
            if (length == Double.BYTES) {
                add(WIDTH * groups[row], field(bytes, start, ORIGIN), 1, 0, 0);
            } else if (length > 0) {
                add(
                        WIDTH * groups[row],
                        field(bytes, start, ORIGIN),
                        field(bytes, start, COUNT),
                        field(bytes, start, MEAN),
                        field(bytes, start, SQUARES));
            }
        }
    }

    @Override
    public Vector states(int groupCount) {
        reserve(groupCount);
        return encode(moments, groupCount);
    }

    @Override
    public long memoryBytes() {
        return (long) Double.BYTES * moments.length;
    }

    private void add(int at, double origin, double count, double mean, double squares) {
        double before = moments[at + COUNT];
        if (before == 0) {
            moments[at + ORIGIN] = origin;
            moments[at + MEAN] = mean;
        } else {
            double step = (origin - moments[at + ORIGIN]) + (mean - moments[at + MEAN]);
            double share = count / (before + count);
            moments[at + MEAN] += share * step;
            moments[at + SQUARES] += before * share * step * step;
        }
        moments[at + SQUARES] += squares;
        moments[at + COUNT] += count;
    }

    private void reserve(int groupCount) {
        if (moments.length < WIDTH * groupCount) {
            moments = Arrays.copyOf(moments, Math.max(WIDTH * groupCount, moments.length + moments.length / 2));
        }
    }

    private static Vector encode(double[] moments, int size) {
        int[] offsets = new int[size + 1];
        for (int row = 0, at = 0; row < size; row++, at += WIDTH) {
            double count = moments[at + COUNT];
            int fields = count == 0 ? 0 : count == 1 && moments[at + MEAN] == 0 ? 1 : WIDTH;
            offsets[row + 1] = Math.addExact(offsets[row], fields * Double.BYTES);
        }
        ByteBuffer bytes = ByteBuffer.allocate(offsets[size]).order(ByteOrder.LITTLE_ENDIAN);
        for (int row = 0; row < size; row++) {
            for (int at = WIDTH * row; bytes.position() < offsets[row + 1]; at++) {
                bytes.putDouble(moments[at]);
            }
        }
        return new BytesVector(DataType.STRING, bytes.array(), offsets, null, size);
    }

    private static ByteBuffer bytes(BytesVector states) {
        return ByteBuffer.wrap(states.bytes()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static double field(ByteBuffer bytes, int start, int field) {
        return bytes.getDouble(start + field * Double.BYTES);
    }
}
