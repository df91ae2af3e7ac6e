package dev.tessera.ingest.format;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import org.jspecify.annotations.Nullable;

/** Rows whose columns are decoded only when they are asked for. Good until its reader moves on. */
public record LateBatch(int size, Decoder decoder) {
    /** Can be asked once for each column. */
    public interface Decoder {
        /** The values of some rows, which ascend, or with null of all. */
        Vector read(int column, int @Nullable [] rows);
    }

    public static LateBatch of(ColumnBatch batch) {
        return new LateBatch(
                batch.size(),
                (column, rows) -> rows == null
                        ? batch.column(column)
                        : batch.column(column).select(rows, rows.length));
    }
}
