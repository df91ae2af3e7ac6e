package dev.tessera.query.verify;

import com.google.common.hash.Hashing;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;

/**
 * Sums up the cells of one cuboid in one period, in any order, so that two lists of cells can be compared without keeping either.
 * Every value is mixed with a hash of its cell's dimensions, so moving a row from one cell to another shows too.
 */
final class Checksums {
    /** Sums of doubles depend on the order of their terms. */
    private static final double TOLERANCE = 1e-9;

    private final long[] exact;
    private final double[] weighted;
    private final double[] magnitudes;
    private long cells;
    private long rows;

    /** The first measure is COUNT(*). */
    Checksums(int measures) {
        this.exact = new long[measures];
        this.weighted = new double[measures];
        this.magnitudes = new double[measures];
    }

    /** The vectors are flat. */
    void add(List<Vector> dimensions, List<Vector> measures, int row) {
        long cell = 0;
        for (Vector dimension : dimensions) {
            cell = HashCommon.murmurHash3(31 * cell + hash(dimension, row) + 1);
        }
        cells++;
        rows += ((LongVector) measures.get(0)).values()[row];
        for (int measure = 0; measure < exact.length; measure++) {
            Vector values = measures.get(measure);
            if (values.type().equals(DataType.DOUBLE)
                    && values.value(row) instanceof Double value
                    && Double.isFinite(value)) {
                double term = value * (1 + (cell >>> 11) * 0x1.0p-53);
                weighted[measure] += term;
                magnitudes[measure] += Math.abs(term);
            } else {
                exact[measure] += HashCommon.murmurHash3(cell ^ hash(values, row));
            }
        }
    }

    long cells() {
        return cells;
    }

    long rows() {
        return rows;
    }

    boolean agrees(Checksums other, int measure) {
        return exact[measure] == other.exact[measure]
                && !(Math.abs(weighted[measure] - other.weighted[measure]) > TOLERANCE * (1 + magnitudes[measure]));
    }

    private static long hash(Vector values, int row) {
        if (values.isNull(row)) {
            return Long.MIN_VALUE;
        }
        return values instanceof BytesVector text
                ? Hashing.farmHashFingerprint64()
                        .hashBytes(text.bytes(), text.offsets()[row], text.offsets()[row + 1] - text.offsets()[row])
                        .asLong()
                : HashCommon.murmurHash3(((LongVector) values).values()[row] + 1);
    }
}
