package dev.tessera.pgwire.session;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.pgwire.catalog.Settings;
import dev.tessera.pgwire.wire.RowStream;
import dev.tessera.query.api.ResultColumn;
import dev.tessera.service.access.RunningQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a query on cubes. */
record EngineRows(RunningQuery query, Settings settings) implements RowStream {
    @Override
    public List<ResultColumn> columns() {
        return query.columns();
    }

    @Override
    public @Nullable ColumnBatch next() {
        ColumnBatch batch = query.next();
        settings.answeredAsOf(query.asOf());
        return batch;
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
