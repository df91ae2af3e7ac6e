package dev.tessera.ingest.scan;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.core.source.SourceReader;
import dev.tessera.core.source.SourceRequest;
import dev.tessera.core.source.SourceRows;
import dev.tessera.core.source.SourceSplit;
import dev.tessera.core.source.SplitListing;
import dev.tessera.core.source.TableStatistics;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.ingest.source.BatchSources;
import dev.tessera.ingest.split.SourceFile;
import dev.tessera.ingest.split.Split;
import dev.tessera.ingest.split.SplitReader;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.ExpressionCompiler;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the files of batch sources for queries, with the readers that builds use. */
public final class FileScans implements SourceReader {
    // SKELETON(files)
    private static final long SPLIT_BYTES = 16 << 20;
    private static final int GUESSED_ROW_BYTES = 30;

    private final Function<String, BatchSources> sources;
    private final SourceFiles finder;
    private final InstantSource clock;

    private record FileSplit(Split split) implements SourceSplit {
        @Override
        public long bytes() {
            return split.bytes();
        }

        @Override
        public long rows() {
            return split.bytes() / GUESSED_ROW_BYTES;
        }
    }

    /** The sources are by project. */
    public FileScans(Function<String, BatchSources> sources, SourceFiles finder, InstantSource clock) {
        this.finder = finder;
        this.sources = sources;
        this.clock = clock;
    }

    @Override
    public SplitListing list(SourceRequest request) {
        Instant now = clock.instant();
        BatchSources own = sources.apply(request.project());
        SourceFiles.Listed listed = finder.list(request);
        List<SourceFile> files = listed.files();

        List<SourceSplit> splits = own.splits().plan(request.table(), files, SPLIT_BYTES).stream()
                .<SourceSplit>map(FileSplit::new)
                .toList();
        long rows = splits.stream().mapToLong(SourceSplit::rows).sum();
        List<TableStatistics.ColumnStatistics> columns =
                Collections.nCopies(request.columns().size(), new TableStatistics.ColumnStatistics(rows, Long.BYTES));
        return new SplitListing(
                splits, new TableStatistics(rows, rows, columns), SourceFile.signature(files), now, listed.missing());
    }

    @Override
    public SourceRows open(SourceRequest request, SourceSplit split, Map<Integer, KeyFilter> keys) {
        Expr.Column time = request.periods() == null ? null : request.periods().column();
        List<TimeRange> ranges = ranges(request);
        Set<Expr.Column> read = new LinkedHashSet<>(request.columns());
        read.addAll(request.filter().columns());
        if (time != null) {
            read.add(time);
        }
        List<String> names = read.stream().map(Expr.Column::name).toList();
        List<SourceColumn> declared =
                Projection.ofTable(request.table(), request.zone()).declared();
        Projection projection = new Projection(
                names.stream()
                        .map(name -> declared.stream()
                                .filter(own -> own.name().equalsIgnoreCase(name))
                                .findFirst()
                                .orElseThrow())
                        .toList(),
                declared,
                time == null ? -1 : names.indexOf(time.name()),
                request.zone());
        SplitReader reader = sources.apply(request.project())
                .splits()
                .open(((FileSplit) split).split(), projection, span(ranges), reject -> {
                    throw new TesseraException(ErrorCode.INVALID_DATA, reject.toString());
                });
        Evaluator filter = ExpressionCompiler.compile(request.filter(), names);
        return new SourceRows() {
            private long unreported = split.bytes();

            @Override
            public @Nullable ColumnBatch next(SourceRows.Listener listener) {
                for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
                    listener.read(batch.size(), unreported);
                    unreported = 0;
                    ColumnBatch timely = time == null ? batch : within(batch, projection, ranges);
                    int[] rows = filter.matches(timely);
                    if (rows.length > 0) {
                        return new ColumnBatch(
                                        timely.columns()
                                                .subList(0, request.columns().size()),
                                        timely.size())
                                .select(rows, rows.length);
                    }
                }
                return null;
            }

            @Override
            public void close() {
                reader.close();
            }
        };
    }

    private static ColumnBatch within(ColumnBatch batch, Projection projection, List<TimeRange> ranges) {
        LongVector times = (LongVector) batch.column(projection.timeIndex()).flatten();
        int[] rows = IntStream.range(0, batch.size())
                .filter(row -> times.isNull(row)
                        || ranges.stream().anyMatch(range -> range.contains(projection.micros(times.values()[row]))))
                .toArray();
        return batch.select(rows, rows.length);
    }

    private static List<TimeRange> ranges(SourceRequest request) {
        return request.periods() == null
                ? List.of(TimeRange.ALL)
                : request.periods().ranges();
    }

    private static TimeRange span(List<TimeRange> ranges) {
        return ranges.get(0).span(ranges.get(ranges.size() - 1));
    }
}
