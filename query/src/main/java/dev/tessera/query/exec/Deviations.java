package dev.tessera.query.exec;

import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Sums the squared deviations of doubles from their mean, by Chan's pairwise update. A sum of plain squares would leave no
 * correct digit in the variance of values that are large and close together, such as epoch seconds.
 *
 * <p>A state is three doubles: the count, the mean and that sum.
 */
final class Deviations implements Aggregator {
    private static final int WIDTH = 3;

    private final DoubleArrayList states = new DoubleArrayList();

    /** The state of each row, from a column of values and perhaps one that says how often each occurs. */
    static Vector lift(ColumnBatch factors) {
        Vector values = factors.column(0).flatten();
        Vector weights = factors.columns().size() > 1 ? factors.column(1).flatten() : null;
        double[] lifted = new double[WIDTH * factors.size()];
        for (int row = 0; row < factors.size(); row++) {
            if (!values.isNull(row)) {
                lifted[WIDTH * row] = weights == null ? 1 : Products.asDouble(weights, row);
                lifted[WIDTH * row + 1] = Products.asDouble(values, row);
            }
        }
        return vector(lifted, factors.size());
    }

    static double sum(BytesVector states, int row) {
        return ByteBuffer.wrap(states.bytes()).getDouble(states.offsets()[row] + 2 * Double.BYTES);
    }

    @Override
    public void merge(int[] groups, Vector given, int groupCount) {
        double[] own = grownTo(groupCount);
        BytesVector other = (BytesVector) given;
        ByteBuffer bytes = ByteBuffer.wrap(other.bytes());
        for (int row = 0; row < other.size(); row++) {
            double count = bytes.position(other.offsets()[row]).getDouble();
            if (count > 0) {
                int at = WIDTH * groups[row];
                double step = bytes.getDouble() - own[at + 1];
                double share = count / (own[at] + count);
                own[at + 2] += bytes.getDouble() + own[at] * share * step * step;
                own[at + 1] += share * step;
                own[at] += count;
            }
        }
    }

    @Override
    public Vector states(int groupCount) {
        return vector(grownTo(groupCount), groupCount);
    }

    @Override
    public long memoryBytes() {
        return (long) Double.BYTES * states.elements().length;
    }

    private double[] grownTo(int groupCount) {
        while (states.size() < WIDTH * groupCount) {
            states.add(0);
        }
        return states.elements();
    }

    private static Vector vector(double[] states, int size) {
        ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(size, WIDTH * Double.BYTES));
        bytes.asDoubleBuffer().put(states, 0, WIDTH * size);
        int[] offsets = new int[size + 1];
        Arrays.setAll(offsets, row -> row * WIDTH * Double.BYTES);
        return new BytesVector(DataType.STRING, bytes.array(), offsets, null, size);
    }
}
