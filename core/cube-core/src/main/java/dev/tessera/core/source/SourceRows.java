package dev.tessera.core.source;

import dev.tessera.core.column.ColumnBatch;
import org.jspecify.annotations.Nullable;

/** The rows of one split. For one thread at a time. */
public interface SourceRows extends AutoCloseable {
    /** At least one more row, or null at the end. The listener hears of all that is read, whether or not a row passes. */
    @Nullable
    ColumnBatch next(Listener listener);

    @Override
    void close();

    /** May throw, to stop the reading. */
    interface Listener {
        void read(int rows, long bytes);
    }
}
