package dev.tessera.pgwire.catalog;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.pgwire.interpreter.Datums;
import dev.tessera.pgwire.interpreter.RowSet;
import dev.tessera.pgwire.interpreter.WorkLimit;
import dev.tessera.pgwire.wire.RowStream;
import dev.tessera.pgwire.wire.SqlState;
import dev.tessera.query.api.ResultColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The answer to a catalog query, in the form of the engine's: one batch, computed when it is fetched. */
public final class CatalogResult implements RowStream {
    private static final int MAX_COLUMNS = 1664;

    private final RowSet result;
    private final List<ResultColumn> columns;
    private final WorkLimit work;
    private boolean fetched;

    CatalogResult(Supplier<RowSet> query, WorkLimit work) {
        this.result = guarded(query);
        this.work = work;
        this.columns = result.headings().stream()
                .map(heading ->
                        new ResultColumn(heading.name(), Objects.requireNonNullElse(heading.type(), DataType.STRING)))
                .toList();
        if (columns.size() > MAX_COLUMNS) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("A result has up to " + MAX_COLUMNS + " columns");
        }
    }

    @Override
    public List<ResultColumn> columns() {
        return columns;
    }

    @Override
    public @Nullable ColumnBatch next() {
        List<Object[]> rows = fetched ? List.of() : guarded(result.rows());
        fetched = true;
        List<Vector> vectors = new ArrayList<>();
        for (ResultColumn column : columns) {
            VectorBuilder values = new VectorBuilder(column.type(), rows.size());
            for (Object[] row : rows) {
                Object value = row[vectors.size()];
                work.spendOn(value);
                values.appendValue(value == null ? null : Datums.as(column.type(), value));
            }
            vectors.add(values.build());
        }
        return rows.isEmpty() ? null : new ColumnBatch(vectors, rows.size());
    }

    @Override
    public List<String> warnings() {
        return List.of();
    }

    @Override
    public void cancel() {
        work.cancel();
    }

    @Override
    public void close() {
        cancel();
    }

    private static <T> T guarded(Supplier<T> step) {
        try {
            return step.get();
        } catch (StackOverflowError e) {
            throw new TesseraException(ErrorCode.LIMIT_EXCEEDED, "The SQL is nested too deeply", e);
        } catch (ArithmeticException | IllegalArgumentException e) {
            throw new TesseraException(ErrorCode.EVALUATION, "An aggregate failed: " + e.getMessage(), e);
        }
    }
}
