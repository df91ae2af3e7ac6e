package dev.tessera.batch;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.split.SourceFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the readers of one build met in the source: periods, stray rows and rejects. Safe for many threads. */
public final class SourceTally {
    private static final int MAX_KEPT_REJECTS = 1000;

    private final long maxRejects;
    private final Set<TimeRange> periods = new TreeSet<>();
    private final List<Stray> strays = new ArrayList<>();
    private final List<Reject> rejects = new ArrayList<>();
    private final List<TimeRange> rejectedTimes = new ArrayList<>();
    private final Map<String, Boolean> fieldsSeen = new TreeMap<>();
    private final ListMultimap<String, Found> byPath = ArrayListMultimap.create();
    private long rejectCount;

    /**
     * Rows of a period in a partition that is for another time.
     *
     * @param inSlack whether every build of the period reads that partition anyway
     */
    public record Stray(TimeRange period, TimeRange partition, boolean inSlack, long rows) {}

    /** The rows of one period. */
    public record Count(TimeRange period, long rows) {}

    /**
     * What one split held, apart from its rejects.
     *
     * @param passedOver the times of the rows that were not counted
     */
    public record Found(
            String path,
            List<Count> counts,
            List<Stray> strays,
            List<TimeRange> passedOver,
            @Nullable TimeRange rejectedTimes) {
        static final Found NOTHING = new Found("", List.of(), List.of(), List.of(), null);

        public static Found in(
                SourceFile file,
                Map<TimeRange, Long> rowsByPeriod,
                List<TimeRange> passedOver,
                @Nullable TimeRange rejectedTimes) {
            TimeRange partition = file.partitionRange();
            TimeRange reach = file.reach();
            List<Count> counts = new ArrayList<>();
            List<Stray> strays = new ArrayList<>();
            rowsByPeriod.forEach((period, rows) -> {
                counts.add(new Count(period, rows));
                if (partition != null && reach != null && !partition.overlaps(period)) {
                    strays.add(new Stray(period, partition, reach.overlaps(period), rows));
                }
            });
            return new Found(file.path(), counts, strays, passedOver, rejectedTimes);
        }
    }

    public SourceTally(long maxRejects) {
        this.maxRejects = maxRejects;
    }

    public synchronized void add(Found found) {
        found.counts().forEach(count -> periods.add(count.period()));
        byPath.put(found.path(), found);
        strays.addAll(found.strays());
        if (found.rejectedTimes() != null) {
            rejectedTimes.add(found.rejectedTimes());
        }
    }

    public synchronized void addFieldsSeen(Map<String, Boolean> fields) {
        fields.forEach((field, seen) -> fieldsSeen.merge(field, seen, Boolean::logicalOr));
    }

    /** For each field that was looked for in records without a schema, whether any had it. */
    public synchronized Map<String, Boolean> fieldsSeen() {
        return new TreeMap<>(fieldsSeen);
    }

    /** A build with too many rejects reads on until their list is full, so that all can be mended at once. */
    public synchronized void reject(List<Reject> more) {
        more.stream().limit(MAX_KEPT_REJECTS - rejects.size()).forEach(rejects::add);
        rejectCount += more.size();
        if (rejects.size() == MAX_KEPT_REJECTS) {
            requireFewRejects();
        }
    }

    public synchronized void requireFewRejects() {
        if (rejectCount > maxRejects) {
            Reject named = rejects.get((int) Math.min(maxRejects, rejects.size() - 1));
            String allowance = maxRejects == 0
                    ? "--max-rejects N skips up to N such rows"
                    : "that is more than the " + maxRejects + " that --max-rejects allows";
            throw new TesseraException(
                    ErrorCode.INVALID_DATA,
                    named + ". Nothing was changed; " + allowance + "."
                            + (rejects.size() > 1 ? " `tessera rejects` lists " + rejects.size() + " of them." : ""));
        }
    }

    /** Those that had rows, whether the build wanted them or not. */
    public synchronized List<TimeRange> periods() {
        return List.copyOf(periods);
    }

    /** One for each of a file's splits. */
    public synchronized List<Found> foundIn(SourceFile file) {
        return List.copyOf(byPath.get(file.path()));
    }

    /** One for each split that had such rows. */
    public synchronized List<Stray> strays() {
        return List.copyOf(strays);
    }

    public synchronized long rejectCount() {
        return rejectCount;
    }

    /** The first thousand. */
    public synchronized List<Reject> rejects() {
        return List.copyOf(rejects);
    }

    /** The times that the rejected rows may be of. */
    public synchronized List<TimeRange> rejectedTimes() {
        return TimeRange.coalesce(rejectedTimes);
    }
}
