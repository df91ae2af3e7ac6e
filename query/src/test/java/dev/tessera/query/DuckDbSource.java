package dev.tessera.query;

import com.google.common.collect.Lists;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.core.source.SourceReader;
import dev.tessera.core.source.SourceRequest;
import dev.tessera.core.source.SourceRows;
import dev.tessera.core.source.SourceSplit;
import dev.tessera.core.source.SplitListing;
import dev.tessera.core.source.TableStatistics;
import dev.tessera.query.exec.Batches;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.ExpressionCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Serves the warehouse's raw tables as their sources, in splits of up to a thousand rows. */
final class DuckDbSource implements SourceReader {
    private static final int SPLIT_ROWS = 1000;

    /** The times whose rows the sources have lost. */
    volatile List<TimeRange> gone = List.of();

    private final Warehouse warehouse;

    /** Tests plan a query several times, and the rows are the slow part. */
    private final Map<String, List<List<Object>>> results = new ConcurrentHashMap<>();

    private record RowSplit(String sql, int from, long rows) implements SourceSplit {
        @Override
        public long bytes() {
            return 100 * rows;
        }
    }

    DuckDbSource(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    void tablesChanged() {
        results.clear();
    }

    @Override
    public SplitListing list(SourceRequest request) {
        SourceRequest.Periods periods = request.periods();
        String times = periods == null || periods.column() == null
                ? "TRUE"
                : periods.ranges().stream()
                        .map(range -> "coalesce(epoch_us(%s::TIMESTAMP) BETWEEN %d AND %d, TRUE)"
                                .formatted(periods.column().name(), range.from(), range.to() - 1))
                        .collect(Collectors.joining(" OR "));
        List<Column> read = read(request);
        String sql = "SELECT " + (read.isEmpty() ? "1" : Columns.render(read)) + " FROM "
                + request.table().name() + " WHERE " + times;
        List<List<Object>> rows = results.computeIfAbsent(sql, warehouse::rows);
        List<TableStatistics.ColumnStatistics> columns = IntStream.range(
                        0, request.columns().size())
                .mapToObj(column -> new TableStatistics.ColumnStatistics(
                        rows.stream().map(row -> row.get(column)).distinct().count(), 8))
                .toList();
        List<SourceSplit> splits = new ArrayList<>();
        for (int from = 0; from < rows.size(); from += SPLIT_ROWS) {
            splits.add(new RowSplit(sql, from, Math.min(SPLIT_ROWS, rows.size() - from)));
        }
        return new SplitListing(
                splits,
                new TableStatistics(rows.size(), rows.size(), columns),
                Integer.toString(rows.hashCode()),
                EngineFixture.CLOCK.instant(),
                periods == null ? List.of() : missing(periods));
    }

    @Override
    public SourceRows open(SourceRequest request, SourceSplit split, Map<Integer, KeyFilter> keys) {
        RowSplit own = (RowSplit) split;
        List<List<Object>> rows = results.get(own.sql()).subList(own.from(), own.from() + (int) own.rows());
        List<Column> read = read(request);
        List<Vector> vectors = new ArrayList<>();
        for (Column column : read) {
            VectorBuilder values = new VectorBuilder(column.type(), rows.size());
            rows.forEach(row -> values.appendValue(row.get(vectors.size())));
            vectors.add(values.build());
        }
        int[] passed = ExpressionCompiler.compile(request.filter(), Lists.transform(read, Column::name))
                .matches(new ColumnBatch(vectors, rows.size()));
        ColumnBatch kept = new ColumnBatch(vectors.subList(0, request.columns().size()), rows.size())
                .select(passed, passed.length);
        for (Map.Entry<Integer, KeyFilter> key : keys.entrySet()) {
            int[] partnered = key.getValue().matches(kept.column(key.getKey()));
            kept = kept.select(partnered, partnered.length);
        }
        Batches batches = Batches.of(kept);
        return new SourceRows() {
            @Override
            public ColumnBatch next(SourceRows.Listener listener) {
                ColumnBatch batch = batches.next();
                listener.read(batch == null ? rows.size() : 0, batch == null ? split.bytes() : 0);
                return batch;
            }

            @Override
            public void close() {}
        };
    }

    /** As in a server, only the builds of the request's cube show that files are gone. */
    private List<TimeRange> missing(SourceRequest.Periods periods) {
        return TimeRange.intersect(
                TimeRange.intersect(periods.ranges(), gone),
                warehouse.cube(periods.cubeId()).timeline().built());
    }

    private static List<Column> read(SourceRequest request) {
        return List.copyOf(Columns.of(Columns.concat(request.columns(), List.of(request.filter()))));
    }
}
