package dev.tessera.core.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values stored as longs. Without {@code nulls} no row is NULL; the value of a NULL row is 0. */
public record LongVector(DataType type, long[] values, boolean @Nullable [] nulls, int size) implements Vector {
    public static LongVector of(DataType type, long... values) {
        return new LongVector(type, values, null, values.length);
    }

    public static LongVector filled(DataType type, long value, int size) {
        long[] values = new long[size];
        Arrays.fill(values, value);
        return of(type, values);
    }

    @Override
    public boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    @Override
    public @Nullable Object value(int row) {
        return isNull(row) ? null : Values.box(type, values[row]);
    }

    @Override
    public LongVector select(int[] rows, int count) {
        long[] selected = new long[count];
        for (int i = 0; i < count; i++) {
            selected[i] = values[rows[i]];
        }
        return new LongVector(type, selected, Rows.select(nulls, rows, count), count);
    }

    @Override
    public long memoryBytes() {
        return 8L * values.length + (nulls == null ? 0 : nulls.length);
    }
}
