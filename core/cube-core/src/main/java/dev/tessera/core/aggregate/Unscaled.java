package dev.tessera.core.aggregate;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import java.math.BigInteger;

/** Reads a number of a flat vector as a sum counts it: a decimal in units of its last digit. */
public final class Unscaled {
    private Unscaled() {}

    public static double asDouble(Vector flat, int row) {
        if (flat instanceof LongVector numbers) {
            long value = numbers.values()[row];
            return flat.type().kind() == DataType.Kind.DOUBLE ? Values.decodeDouble(value) : (double) value;
        }
        return asInteger(flat, row).doubleValue();
    }

    public static BigInteger asInteger(Vector flat, int row) {
        return flat instanceof LongVector numbers
                ? BigInteger.valueOf(numbers.values()[row])
                : ((BytesVector) flat).decimal(row).unscaledValue();
    }
}
