package dev.tessera.merge;

import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.Portion;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The stream events that are held because a build hides them and may lack them. They stay until they are given up here. */
public final class LateEvents {
    private final Catalog catalog;

    public LateEvents(Catalog catalog) {
        this.catalog = catalog;
    }

    /** How many each period of a range has. */
    public static SortedMap<TimeRange, Long> held(CubeState cube, TimeRange range) {
        return cube.timeline().heldLate().stream()
                .filter(portion -> range.overlaps(portion.period()))
                .collect(Collectors.toMap(Portion::period, Portion::rows, Long::sum, TreeMap::new));
    }

    public static String describe(SortedMap<TimeRange, Long> held) {
        long events = held.values().stream().mapToLong(Long::longValue).sum();
        return events + (events == 1 ? " late event of " : " late events of ") + TimeRange.describe(held.keySet());
    }

    /** Makes them count as replaced by their periods' builds, so that they expire as such. Returns what was held. */
    public SortedMap<TimeRange, Long> drop(String cubeId, TimeRange range) {
        return Conflicts.retry(() -> {
            CubeState cube = catalog.byId(cubeId);
            SortedMap<TimeRange, Long> held = held(cube, range);
            if (!held.isEmpty()) {
                catalog.commit(Commit.editing(
                        cube,
                        portion -> Optional.of(
                                portion.origin() == Origin.BATCH && held.containsKey(portion.period())
                                        ? portion.withBaseline(new Portion.Baseline(
                                                Math.min(cube.version(), portion.shadowsThrough()), portion.rows()))
                                        : portion)));
            }
            return held;
        });
    }
}
