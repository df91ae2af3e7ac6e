package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Which cuboids to build. Dimensions are given by fingerprint.
 *
 * @param include cuboids that are always built
 * @param budget the room for cuboids that the planner picks, as a multiple of the base cuboid's size
 * @param workload what the budget is spent on first; it comes from tuning, and not from the cube file
 */
public record CuboidRules(
        @JsonProperty("groups") List<Group> groups,
        @JsonProperty("include") List<List<String>> include,
        @JsonProperty("budget") double budget,
        @JsonProperty("algorithm") Algorithm algorithm,
        @JsonProperty("workload") Workload workload) {
    public static final int MAX_CUBOIDS = 4096;
    public static final CuboidRules DEFAULT = new CuboidRules(List.of(), List.of(), 3, Algorithm.AUTO);
    public static final CuboidRules BASE_ONLY = new CuboidRules(List.of(), List.of(), 0, Algorithm.AUTO);

    /**
     * An aggregation group: every combination of its dimensions that its rules allow.
     *
     * @param hierarchies coarsest level first; a level comes only with those above it
     * @param joints dimensions that come together or not at all
     * @param maxDimensions how many, not counting mandatory ones, with a hierarchy or joint counted once; 0 for any
     */
    public record Group(
            @JsonProperty("dimensions") List<String> dimensions,
            @JsonProperty("mandatory") List<String> mandatory,
            @JsonProperty("hierarchies") List<List<String>> hierarchies,
            @JsonProperty("joints") List<List<String>> joints,
            @JsonProperty("max_dimensions") int maxDimensions) {}

    /** When a build derives cuboids: after its shuffle (LAYER) or before it (MEMORY). */
    public enum Algorithm {
        AUTO,
        LAYER,
        MEMORY
    }

    public CuboidRules(List<Group> groups, List<List<String>> include, double budget, Algorithm algorithm) {
        this(groups, include, budget, algorithm, Workload.UNKNOWN);
    }

    public CuboidRules tunedFor(Workload newWorkload) {
        return new CuboidRules(groups, include, budget, algorithm, newWorkload);
    }
}
