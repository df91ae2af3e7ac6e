package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where data is kept, and how it is built, replaced, merged and dropped.
 *
 * @param minRatio a build with fewer rows than this share of what it would replace is held back
 * @param grace how long a replacement can be rolled back
 * @param mergeSpans ascending
 * @param store a store in the server's configuration; null leaves the choice to the project or the server
 * @param maxLag periods after the newest data that ended less than this ago are not in the table yet
 */
public record Lifecycle(
        @JsonProperty("min_ratio") double minRatio,
        @JsonProperty("grace") Duration grace,
        @JsonProperty("merge_spans") List<Duration> mergeSpans,
        @JsonProperty("retention") @Nullable Duration retention,
        @JsonProperty("late") Late late,
        @JsonProperty("schedule") @Nullable Schedule schedule,
        @JsonProperty("store") @Nullable String store,
        @JsonProperty("flink") FlinkTuning flink,
        @JsonProperty("max_lag") Duration maxLag) {
    private static final Duration DEFAULT_MAX_LAG = Duration.ofDays(1);
    public static final Lifecycle DEFAULT =
            new Lifecycle(0.95, Duration.ofDays(3), List.of(Duration.ofDays(7), Duration.ofDays(28)), null);

    /** What becomes of stream events for a period that a batch segment holds. */
    public enum Late {
        /** They are kept and counted, but answer no query until a rollback. */
        HOLD,
        /** Those produced after the build began are added. */
        APPEND
    }

    /** A cube that was stored without {@code max_lag} has the default. */
    public Lifecycle {
        maxLag = Objects.requireNonNullElse(maxLag, DEFAULT_MAX_LAG);
    }

    /** Late events are held, nothing is scheduled, and store and Flink are left to the server. */
    public Lifecycle(double minRatio, Duration grace, List<Duration> mergeSpans, @Nullable Duration retention) {
        this(minRatio, grace, mergeSpans, retention, Late.HOLD, null, null, FlinkTuning.NONE, DEFAULT_MAX_LAG);
    }
}
