package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a cube's queries ask for, as of its last tuning. Every build, seal and merge plans its cuboids for this.
 *
 * @param demands the most frequent first
 */
public record Workload(
        @JsonProperty("demands") List<Demand> demands,
        @JsonProperty("tuned_at") @Nullable Instant tunedAt) {
    public static final Workload UNKNOWN = new Workload(List.of(), null);

    /** The share of all scans that wanted just these dimensions, given by fingerprint and sorted. */
    public record Demand(
            @JsonProperty("dimensions") List<String> dimensions,
            @JsonProperty("share") double share) {}

    /** The share of scans that would have to change to make one workload the other: from 0 to 1. */
    public double distanceTo(Workload other) {
        Map<List<String>, Double> differences = new HashMap<>();
        demands.forEach(demand -> differences.put(demand.dimensions(), demand.share()));
        other.demands.forEach(demand -> differences.merge(demand.dimensions(), -demand.share(), Double::sum));
        return differences.values().stream().mapToDouble(Math::abs).sum() / 2;
    }
}
