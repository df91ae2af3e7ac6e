package dev.tessera.store.catalog;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One change to a cube's data. Its files must already be durable.
 *
 * @param removed portions to take away; the commit conflicts unless all are still there as they were
 * @param added new segments; their unpublished portions get the commit's version
 * @param inlineParts by key, the bytes of the added segments' inline parts
 * @param lookups by table name, snapshots that become the latest
 */
public record Commit(
        String cubeId,
        List<Slice> removed,
        List<Segment> added,
        Map<String, byte[]> inlineParts,
        Map<String, PartRef> lookups) {
    public static Commit replace(String cubeId, List<Slice> removed, List<Segment> added) {
        return new Commit(cubeId, removed, added, Map.of(), Map.of());
    }

    /** Changes what the catalog says of some portions, and removes those that the function gives nothing for. */
    public static Commit editing(CubeState cube, Function<Portion, Optional<Portion>> edit) {
        List<Slice> removed = new ArrayList<>();
        List<Segment> added = new ArrayList<>();
        for (Segment segment : cube.timeline().segments()) {
            List<Portion> kept = segment.portions().stream()
                    .map(edit)
                    .flatMap(Optional::stream)
                    .toList();
            if (!kept.equals(segment.portions())) {
                removed.add(Slice.of(segment));
                if (!kept.isEmpty()) {
                    added.add(segment.withPortions(kept));
                }
            }
        }
        return replace(cube.id(), removed, added);
    }

    public static Commit append(String cubeId, List<Segment> added, Map<String, byte[]> inlineParts) {
        return new Commit(cubeId, List.of(), added, inlineParts, Map.of());
    }

    public static Commit ofLookups(String cubeId, Map<String, PartRef> lookups) {
        return new Commit(cubeId, List.of(), List.of(), Map.of(), lookups);
    }

    /** The keys of every file that some segments and lookup snapshots need. */
    public static Stream<String> keys(List<Segment> segments, Map<String, PartRef> lookups) {
        return Stream.concat(
                segments.stream()
                        .flatMap(segment ->
                                Stream.concat(segment.parts().stream().map(PartRef::key), segment.lookups().stream())),
                lookups.values().stream().map(PartRef::key));
    }
}
