package dev.tessera.coordinator.project;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What the server's admin has settled for a project.
 *
 * @param store where its cubes keep their data unless they name a store
 * @param allowed what its users' cubes may reach, written as {@link AllowedSources} says
 */
public record Project(
        @JsonProperty("name") String name,
        @JsonProperty("limits") Limits limits,
        @JsonProperty("store") String store,
        @JsonProperty("allowed") List<String> allowed) {
    /** Null is no limit. */
    public record Limits(
            @JsonProperty("concurrent_queries") @Nullable Integer concurrentQueries,
            @JsonProperty("concurrent_jobs") @Nullable Integer concurrentJobs,
            @JsonProperty("storage_bytes") @Nullable Long storageBytes) {
        static final Limits NONE = new Limits(null, null, null);
    }

    public Project withLimits(Limits newLimits) {
        return new Project(name, newLimits, store, allowed);
    }

    public Project withStore(String newStore) {
        return new Project(name, limits, newStore, allowed);
    }

    public Project withAllowed(Collection<String> sources) {
        return new Project(name, limits, store, List.copyOf(new TreeSet<>(sources)));
    }
}
