package dev.tessera.coordinator.health;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tessera.realtime.StreamStatus;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one cube is doing. A figure is null where it does not apply, or is not known yet. Its JSON is flat.
 *
 * @param score 100, less a penalty for each finding
 * @param status {@code healthy}, {@code warning} or {@code critical}, after the worst finding
 * @param findings the worst first
 */
public record CubeHealth(
        String cube,
        String project,
        boolean enabled,
        int score,
        String status,
        @JsonUnwrapped Contents contents,
        @JsonUnwrapped Activity activity,
        @JsonUnwrapped Accuracy accuracy,
        @Nullable StreamStatus stream,
        List<Finding> findings) {

    /** As `tessera cubes` shows them. */
    public record Contents(
            long rows,
            long bytes,
            int segments,
            @Nullable String from,
            @Nullable String to) {}

    /**
     * How the cube is fed and used.
     *
     * @param freshnessSeconds since rows last arrived
     * @param expansion the size of all cuboids over that of the base cuboid, in the largest file
     */
    public record Activity(
            @Nullable Double freshnessSeconds,
            @Nullable Double eventsPerSecond,
            double queriesPerMinute,
            @Nullable Double expansion,
            @Nullable Long daysSinceBuild,
            @Nullable Long daysSinceQuery) {}

    /** {@code drift} is the largest relative difference between a recent build and what it replaced. */
    public record Accuracy(
            long heldLateEvents,
            long lookupMisses,
            @Nullable Double drift) {}

    /** Which cubes to show; each part that is not null must hold. */
    public record Filter(
            Finding.@Nullable Kind finding,
            @Nullable Double maxScore,
            @Nullable Double minExpansion,
            @Nullable Double minDaysSinceBuild,
            @Nullable Double minDaysSinceQuery) {
        public boolean passes(CubeHealth health) {
            Activity activity = health.activity;
            return (finding == null || health.findings.stream().anyMatch(found -> found.kind() == finding))
                    && (maxScore == null || health.score <= maxScore)
                    && (minExpansion == null || (activity.expansion != null && activity.expansion >= minExpansion))
                    && longEnoughAgo(activity.daysSinceBuild, minDaysSinceBuild)
                    && longEnoughAgo(activity.daysSinceQuery, minDaysSinceQuery);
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
