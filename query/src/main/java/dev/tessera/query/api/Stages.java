package dev.tessera.query.api;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** Where a query's time went. */
public record Stages(long planNanos, long matchNanos, long executeNanos) {
    private static final double NANOS_PER_MILLI = 1e6;

    /** By name, in order. */
    public Map<String, Double> millis() {
        return ImmutableMap.of("plan", millis(planNanos), "match", millis(matchNanos), "execute", millis(executeNanos));
    }

    public static double millis(long nanos) {
        return nanos / NANOS_PER_MILLI;
    }
}
