package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When closed periods are built without being asked for.
 *
 * @param cron five fields, read in the cube's zone
 * @param lookback how far back to look for periods that are unbuilt or changed; null for all that the source holds
 * @param ready a marker file that a period's source must have before it is built, as written
 * @param after cubes that must have built a period first
 * @param retry how often a failed build is tried again
 * @param deadline how long after it was due a build may still be unfinished before that is reported
 * @param webhook the URL that is told of failures and missed deadlines, as written
 */
public record Schedule(
        @JsonProperty("cron") String cron,
        @JsonProperty("lookback") @Nullable Duration lookback,
        @JsonProperty("ready") @Nullable String ready,
        @JsonProperty("after") List<String> after,
        @JsonProperty("retry") int retry,
        @JsonProperty("deadline") @Nullable Duration deadline,
        @JsonProperty("webhook") @Nullable String webhook) {}
