package dev.tessera.ingest.draft;

import dev.tessera.core.column.LongVector;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.TimePattern;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.source.Sampler;
import dev.tessera.ingest.split.SourceFile;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the partition column that tracks a source's time. */
final class Partitioning {
    private static final List<String> FORMATS =
            List.of("yyyy-MM-dd", "yyyyMMdd", "yyyy-MM-dd-HH", "yyyyMMddHH", "yyyy-MM", "yyyyMM", "yyyy");
    private static final long CELLS = 2_000_000;
    private static final int SLACK = 1;

    private Partitioning() {}

    /** A build skips partitions by it, so one is taken only if the rows that are read lie within its reach. */
    static Optional<Table.Partitioning> find(Sampler sampler, Projection time) {
        Map<SourceFile, LongSummaryStatistics> times = new HashMap<>();
        Set<String> keys = sampler.files().isEmpty()
                ? Set.of()
                : sampler.files().get(0).partitionValues().keySet();
        if (!keys.isEmpty()) {
            sampler.read(time, CELLS, (file, batch, failures) -> {
                LongVector values = (LongVector) batch.column(0).flatten();
                IntStream.range(0, batch.size())
                        .filter(row -> !values.isNull(row))
                        .mapToLong(row -> time.micros(values.values()[row]))
                        .forEach(times.computeIfAbsent(file, added -> new LongSummaryStatistics()));
            });
        }
        times.values().removeIf(range -> range.getCount() == 0);
        for (String format : times.isEmpty() ? List.<String>of() : FORMATS) {
            TimePattern pattern = new TimePattern(format);
            for (String key : keys) {
                if (sampler.files().stream()
                                .allMatch(file -> file.partitionValues().containsKey(key))
                        && times.keySet().stream()
                                .anyMatch(file -> file.partitionValues().get(key) != null)
                        && times.entrySet().stream()
                                .allMatch(file -> reaches(
                                        pattern, file.getKey().partitionValues().get(key), file.getValue()))) {
                    return Optional.of(new Table.Partitioning(key, format, SLACK));
                }
            }
        }
        return Optional.empty();
    }

    /** The NULL partition is read by every build. */
    private static boolean reaches(TimePattern pattern, @Nullable String value, LongSummaryStatistics times) {
        try {
            return value == null
                    || pattern.range(value, SLACK).encloses(new TimeRange(times.getMin(), times.getMax() + 1));
        } catch (BadValue otherFormat) {
            return false;
        }
    }
}
