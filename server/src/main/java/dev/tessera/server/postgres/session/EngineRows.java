package dev.tessera.server.postgres.session;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.query.ResultColumn;
import dev.tessera.server.access.RunningQuery;
import dev.tessera.server.postgres.wire.RowStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a query on cubes. */
record EngineRows(RunningQuery query) implements RowStream {
    @Override
    public List<ResultColumn> columns() {
        return query.columns();
    }

    @Override
    public @Nullable ColumnBatch next() {
        return query.next();
    }

    @Override
    public void requireNotStopped() {
        query.requireNotStopped();
    }

    @Override
    public List<String> warnings() {
        return query.warnings();
    }

    @Override
    public void cancel() {
        query.cancel();
    }

    @Override
    public void close() {
        query.close();
    }
}
