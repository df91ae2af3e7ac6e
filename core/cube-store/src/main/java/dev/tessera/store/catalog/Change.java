package dev.tessera.store.catalog;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Timeline;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the {@link Journal}. Stored as JSON, for minutes at most.
 *
 * @param dropped the id of a cube that is gone
 */
public record Change(
        @JsonProperty("kind") Kind kind,
        @JsonProperty("dropped") @Nullable String dropped,
        @JsonProperty("cube") @Nullable Cube cube) {
    static final Change SETTINGS = new Change(Kind.SETTINGS, null, null);
    static final Change EVERYTHING = new Change(Kind.EVERYTHING, null, null);

    public enum Kind {
        CUBES,
        /** Some {@link Mirror} must be read again. */
        SETTINGS,
        EVERYTHING
    }

    /**
     * How a cube differs from what it was.
     *
     * @param model null if it is the same
     * @param removed ids of segments; one that lost some portions is also among the added
     */
    public record Cube(
            @JsonProperty("id") String id,
            @JsonProperty("model") @Nullable CubeModel model,
            @JsonProperty("definition") long definition,
            @JsonProperty("version") long version,
            @JsonProperty("lookups") Map<String, PartRef> lookups,
            @JsonProperty("removed") Set<String> removed,
            @JsonProperty("added") List<Segment> added) {
        static Cube between(@Nullable CubeState before, CubeState after) {
            // A timeline shares the segments that a change left alone.
            Set<Segment> stale = Collections.newSetFromMap(new IdentityHashMap<>());
            stale.addAll(before == null ? List.of() : before.timeline().segments());
            List<Segment> fresh = after.timeline().segments().stream()
                    .filter(segment -> !stale.remove(segment))
                    .toList();
            return new Cube(
                    after.id(),
                    before == null || before.definition() != after.definition() ? after.model() : null,
                    after.definition(),
                    after.version(),
                    after.lookups(),
                    stale.stream().map(Segment::id).collect(Collectors.toSet()),
                    fresh);
        }

        CubeState applyTo(@Nullable CubeState before) {
            List<Segment> kept = before == null ? List.of() : before.timeline().segments();
            return new CubeState(
                    id,
                    model == null ? requireNonNull(before).model() : model,
                    definition,
                    version,
                    new Timeline(Stream.concat(
                                    kept.stream().filter(segment -> !removed.contains(segment.id())), added.stream())
                            .toList()),
                    lookups);
        }
    }
}
