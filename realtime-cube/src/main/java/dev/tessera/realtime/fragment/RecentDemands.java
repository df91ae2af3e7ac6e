package dev.tessera.realtime.fragment;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.ImmutableList;
import dev.tessera.core.model.Workload;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** The dimensions that this server's queries have lately wanted of each cube. Safe for many threads. */
public final class RecentDemands {
    private static final int MAX_KEPT = 4096;
    private static final int MAX_PER_CUBE = 32;

    private final Cache<Key, LongAdder> scans = Caffeine.newBuilder()
            .maximumSize(MAX_KEPT)
            .expireAfterAccess(Duration.ofMinutes(10))
            .executor(Runnable::run)
            .build();

    private record Key(String cubeId, Set<String> dimensions) {}

    /** Notes a scan that grouped or filtered by these dimensions, given by fingerprint. */
    public void add(String cubeId, Set<String> dimensions) {
        scans.get(new Key(cubeId, dimensions), first -> new LongAdder()).increment();
    }

    Workload of(String cubeId) {
        Map<Set<String>, Long> counts = new HashMap<>();
        scans.asMap().forEach((key, count) -> {
            if (key.cubeId().equals(cubeId)) {
                counts.put(key.dimensions(), count.sum());
            }
        });
        double all =
                Math.max(1, counts.values().stream().mapToLong(Long::longValue).sum());
        return new Workload(
                counts.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                        .limit(MAX_PER_CUBE)
                        .map(count ->
                                new Workload.Demand(ImmutableList.sortedCopyOf(count.getKey()), count.getValue() / all))
                        .toList(),
                null);
    }
}
