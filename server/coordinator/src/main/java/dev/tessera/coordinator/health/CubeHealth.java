package dev.tessera.coordinator.health;

import dev.tessera.realtime.StreamStatus;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one cube is doing. A figure is null where it does not apply, or is not known yet.
 *
 * @param score 100, less a penalty for each finding
 * @param status {@code healthy}, {@code warning} or {@code critical}, after the worst finding
 * @param freshnessSeconds since rows last arrived
 * @param expansion the size of all cuboids over that of the base cuboid, in the largest file
 * @param drift the largest relative difference between a recent build and what it replaced
 * @param findings the worst first
 */
public record CubeHealth(
        String cube,
        String project,
        boolean enabled,
        int score,
        String status,
        long rows,
        long bytes,
        int segments,
        @Nullable String from,
        @Nullable String to,
        @Nullable Double freshnessSeconds,
        @Nullable Double eventsPerSecond,
        double queriesPerMinute,
        @Nullable Double expansion,
        @Nullable Long daysSinceBuild,
        @Nullable Long daysSinceQuery,
        long heldLateEvents,
        long lookupMisses,
        @Nullable Double drift,
        @Nullable StreamStatus stream,
        List<Finding> findings) {

    /** Which cubes to show; each part that is not null must hold. */
    public record Filter(
            Finding.@Nullable Kind finding,
            @Nullable Double maxScore,
            @Nullable Double minExpansion,
            @Nullable Double minDaysSinceBuild,
            @Nullable Double minDaysSinceQuery) {
        public boolean passes(CubeHealth health) {
            return (finding == null || health.findings.stream().anyMatch(found -> found.kind() == finding))
                    && (maxScore == null || health.score <= maxScore)
                    && (minExpansion == null || (health.expansion != null && health.expansion >= minExpansion))
                    && longEnoughAgo(health.daysSinceBuild, minDaysSinceBuild)
                    && longEnoughAgo(health.daysSinceQuery, minDaysSinceQuery);
        }

        /** Never is longer ago than any number of days. */
        private static boolean longEnoughAgo(@Nullable Long days, @Nullable Double least) {
            return least == null || days == null || days >= least;
        }
    }

    static int score(List<Finding> findings) {
        return Math.max(
                0,
                100
                        - findings.stream()
                                .mapToInt(finding -> finding.severity().penalty)
                                .sum());
    }

    static String status(List<Finding> findings) {
        return findings.stream()
                .map(Finding::severity)
                .filter(severity -> severity != Finding.Severity.NOTE)
                .max(Comparator.naturalOrder())
                .map(Finding.Severity::toString)
                .orElse("healthy");
    }
}
