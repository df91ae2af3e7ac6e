package dev.tessera.pgwire.wire;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.query.api.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A result on its way to the client. */
public interface RowStream extends AutoCloseable {
    List<ResultColumn> columns();

    /** The next rows, or null after the last. */
    @Nullable
    ColumnBatch next();

    /** Fails if rows that {@link #next} gave earlier may no longer be sent. */
    default void requireNotStopped() {}

    /** Complete after the last batch. */
    List<String> warnings();

    /** Makes the running or next call of {@link #next} fail. Only this may be called from another thread. */
    void cancel();

    @Override
    void close();
}
