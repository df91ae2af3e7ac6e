package dev.tessera.core.timeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.Layout;
import java.io.Serializable;

/**
 * Names one immutable file of a segment. An inline part is small, and lives in the catalog instead of the store.
 *
 * @param takenMillis for a lookup snapshot, when its table had these rows; otherwise 0
 */
public record PartRef(
        @JsonProperty("key") String key,
        @JsonProperty("role") Layout.Role role,
        @JsonProperty("inline") boolean inline,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("cuboids") int cuboids,
        @JsonProperty("taken_millis") long takenMillis)
        implements Serializable {
    public PartRef(String key, Layout.Role role, boolean inline, long bytes, int cuboids) {
        this(key, role, inline, bytes, cuboids, 0);
    }

    public PartRef takenAt(long millis) {
        return new PartRef(key, role, inline, bytes, cuboids, millis);
    }
}
