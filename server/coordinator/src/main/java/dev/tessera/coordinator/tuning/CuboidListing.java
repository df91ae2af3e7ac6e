package dev.tessera.coordinator.tuning;

import com.google.common.collect.Maps;
import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Layout;
import dev.tessera.core.segment.Cuboid;
import dev.tessera.core.segment.Part;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.store.part.PartStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A cube's stored cuboids, by size and use.
 *
 * @param cuboids the widest first
 */
public record CuboidListing(String cube, List<String> dimensions, List<Entry> cuboids) {
    /** One cuboid, summed over the segments that have it. Counts of use fade by half in a week. */
    public record Entry(
            List<String> dimensions,
            boolean base,
            long rows,
            long bytes,
            int segments,
            long queries,
            long rowsScanned) {}

    private record Stored(boolean base, long rows, long bytes, Set<String> segments) {
        Stored plus(Stored other) {
            segments.addAll(other.segments);
            return new Stored(base || other.base, rows + other.rows, bytes + other.bytes, segments);
        }
    }

    /** The caller holds a pin. */
    static CuboidListing of(CubeState cube, PartStore parts, CubeUsage usage) {
        Map<List<String>, Stored> stored = new HashMap<>();
        for (Segment segment : Advisor.sealed(cube)) {
            for (PartRef file : segment.parts(Layout.Role.AGGREGATES)) {
                Part part = parts.open(file);
                for (int index = 0; index < part.cuboids().size(); index++) {
                    Cuboid cuboid = part.cuboids().get(index);
                    stored.merge(
                            Advisor.key(part.schema().fingerprints(cuboid.dimensions())),
                            new Stored(index == 0, cuboid.rows(), cuboid.bytes(), new HashSet<>(Set.of(segment.id()))),
                            Stored::plus);
                }
            }
        }
        Layout layout = cube.model().aggregates();
        Map<List<String>, CubeUsage.Tally> uses = Maps.uniqueIndex(usage.cuboids(), CubeUsage.Tally::key);
        List<Entry> entries = new ArrayList<>();
        stored.forEach((key, size) -> {
            CubeUsage.Tally use = uses.getOrDefault(key, new CubeUsage.Tally(key, 0, 0));
            entries.add(new Entry(
                    layout.names(key),
                    size.base(),
                    size.rows(),
                    size.bytes(),
                    size.segments().size(),
                    Math.round(use.queries()),
                    Math.round(use.rows())));
        });
        entries.sort(Comparator.<Entry>comparingInt(entry -> -entry.dimensions().size())
                .thenComparingLong(entry -> -entry.bytes())
                .thenComparing(entry -> entry.dimensions().toString()));
        return new CuboidListing(
                cube.name(),
                layout.names(
                        layout.dimensions().stream().map(Dimension::fingerprint).toList()),
                entries);
    }
}
