package dev.tessera.service.history;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.coordinator.usage.UsageTable;
import dev.tessera.core.model.Layout;
import dev.tessera.query.api.ScanReport;
import dev.tessera.query.plan.Refusal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Adds up what this server's queries ask of each cube, and passes it to the catalog now and then. Safe for many threads. */
public final class UsageRecorder {
    public static final Duration FLUSH_PAUSE = Duration.ofSeconds(10);

    private final UsageTable table;
    private final Clock clock;

    /** By cube id. An entry is touched only under the map's own lock. */
    private final Map<String, Counts> counting = new ConcurrentHashMap<>();

    /** By cube id, what the catalog has not taken yet. */
    private final Map<String, CubeUsage> unsaved = new HashMap<>();

    private static final class Counts {
        final Tallies<Set<String>> wanted = new Tallies<>();
        final Tallies<List<String>> cuboids = new Tallies<>();
        final Tallies<List<String>> missing = new Tallies<>();
        long scans;
    }

    private static final class Tallies<K> {
        /** Queries, then rows. */
        private final Map<K, long[]> sums = new HashMap<>();

        void add(K key, long rows) {
            long[] sum =
                    sums.size() < CubeUsage.MAX_KEYS ? sums.computeIfAbsent(key, first -> new long[2]) : sums.get(key);
            if (sum != null) {
                sum[0]++;
                sum[1] += rows;
            }
        }

        List<CubeUsage.Tally> list(Function<K, List<String>> keyOf) {
            return sums.entrySet().stream()
                    .map(sum -> new CubeUsage.Tally(
                            keyOf.apply(sum.getKey()), (double) sum.getValue()[0], (double) sum.getValue()[1]))
                    .toList();
        }
    }

    public UsageRecorder(UsageTable table, Clock clock) {
        this.table = table;
        this.clock = clock;
    }

    public void add(QueryTrace trace) {
        QueryTrace.Work work = trace.work();
        for (ScanReport scan : work.scans()) {
            count(scan.cubeId(), counts -> {
                counts.scans++;
                if (scan.role() == Layout.Role.AGGREGATES) {
                    counts.wanted.add(scan.wanted(), scan.rows());
                    scan.reads().forEach(read -> counts.cuboids.add(read.dimensions(), read.rows()));
                }
            });
        }
        for (Refusal.Need need : work.needs()) {
            count(
                    need.cubeId(),
                    counts ->
                            counts.missing.add(List.of(need.kind().name().toLowerCase(Locale.ROOT), need.field()), 0));
        }
    }

    public synchronized void flush() {
        Instant now = clock.instant();
        for (String cubeId : List.copyOf(counting.keySet())) {
            Counts counts = requireNonNull(counting.remove(cubeId));
            CubeUsage usage = new CubeUsage(
                    now,
                    now,
                    (double) counts.scans,
                    (double) counts.scans,
                    counts.wanted.list(ImmutableList::sortedCopyOf),
                    counts.cuboids.list(ImmutableList::sortedCopyOf),
                    counts.missing.list(List::copyOf));
            unsaved.merge(cubeId, usage, CubeUsage::plus);
        }
        for (String cubeId : List.copyOf(unsaved.keySet())) {
            table.add(cubeId, requireNonNull(unsaved.get(cubeId)));
            unsaved.remove(cubeId);
        }
    }

    private void count(String cubeId, Consumer<Counts> change) {
        counting.compute(cubeId, (id, old) -> {
            Counts counts = old == null ? new Counts() : old;
            change.accept(counts);
            return counts;
        });
    }
}
