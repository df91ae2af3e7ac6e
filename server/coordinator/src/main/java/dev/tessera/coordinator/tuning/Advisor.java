package dev.tessera.coordinator.tuning;

import com.google.common.collect.Lists;
import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.coordinator.usage.UsageTable;
import dev.tessera.core.cubing.CuboidForecast;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.CuboidRules;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Workload;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Slice;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.FilePins;
import dev.tessera.store.part.PartStore;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Proposes cuboids from how a cube is queried. It asks the planner that builds use what it would store for that workload,
 * so the advice is what applying it does. Safe for many threads.
 */
public final class Advisor {
    private static final int MAX_DEMANDS = 200;

    /** Planning a file reads its base cuboid, so a few stand for all. */
    private static final int SAMPLED_FILES = 6;

    private static final MathContext SHARE_DIGITS = new MathContext(3);

    private final Catalog catalog;
    private final PartStore parts;
    private final UsageTable usage;
    private final boolean selfTuning;
    private final Clock clock;

    public Advisor(Catalog catalog, PartStore parts, UsageTable usage, boolean selfTuning, Clock clock) {
        this.catalog = catalog;
        this.parts = parts;
        this.usage = usage;
        this.selfTuning = selfTuning;
        this.clock = clock;
    }

    public CuboidListing cuboids(String cubeId) {
        try (FilePins.Pin pin = catalog.pinFiles()) {
            return CuboidListing.of(catalog.byId(cubeId), parts, usage.get(cubeId));
        }
    }

    /** For those of the cubes that have been queried. */
    public List<Advice> advise(List<CubeState> cubes) {
        return cubes.stream()
                .filter(cube -> usage.get(cube.id()).lastQuery() != null)
                .map(cube -> advise(cube.id()))
                .toList();
    }

    public Advice advise(String cubeId) {
        try (FilePins.Pin pin = catalog.pinFiles()) {
            CubeState cube = catalog.byId(cubeId);
            CubeModel model = cube.model();
            CubeUsage used = usage.get(cubeId);
            Workload workload = workload(model, used);
            List<PartRef> files = sealed(cube).stream()
                    .flatMap(segment -> segment.parts(Layout.Role.AGGREGATES).stream())
                    .toList();
            TuningForecast forecast =
                    workload.demands().isEmpty() ? new TuningForecast() : forecast(model.tunedFor(workload), files);
            return new Advice(
                    cube.name(),
                    automatic(model),
                    model.cuboids().workload().tunedAt(),
                    Math.round(used.scans()),
                    forecast.rowsPerQuery(),
                    forecast.bytes(
                            sealed(cube).stream().mapToLong(Segment::bytes).sum()),
                    forecast.additions(model.aggregates()),
                    forecast.removals(model.aggregates(), used),
                    missing(used),
                    notes(cube, workload, used));
        }
    }

    CubeUsage usage(String cubeId) {
        return usage.get(cubeId);
    }

    /** Whoever wrote groups has taken the choice of cuboids upon themselves. */
    boolean automatic(CubeModel model) {
        return selfTuning
                && model.cuboids().groups().isEmpty()
                && model.cuboids().budget() > 0;
    }

    Workload workload(CubeModel model, CubeUsage used) {
        Set<String> fields = model.aggregates().fingerprints();
        List<CubeUsage.Tally> wanted = used.wanted().stream()
                .filter(tally -> fields.containsAll(tally.key()))
                .limit(MAX_DEMANDS)
                .toList();
        double all = wanted.stream().mapToDouble(CubeUsage.Tally::queries).sum();
        return new Workload(
                wanted.stream()
                        .map(tally -> new Workload.Demand(
                                tally.key(), new BigDecimal(tally.queries() / all, SHARE_DIGITS).doubleValue()))
                        .toList(),
                clock.instant());
    }

    /** The visible segments that have their cuboids. */
    static List<Segment> sealed(CubeState cube) {
        return cube.timeline().visible().stream()
                .map(Slice::segment)
                .filter(segment -> !segment.delta())
                .toList();
    }

    /** Names a cuboid as {@link CubeUsage} does. */
    static List<String> key(List<String> fingerprints) {
        return fingerprints.stream().sorted().toList();
    }

    /** The files are taken in classes by size, and the largest of each stands for its class. */
    private TuningForecast forecast(CubeModel tuned, List<PartRef> files) {
        List<PartRef> bySize = files.stream()
                .sorted(Comparator.comparingLong(PartRef::bytes).reversed())
                .toList();
        TuningForecast forecast = new TuningForecast();
        for (List<PartRef> alike :
                Lists.partition(bySize, Math.max(1, (files.size() + SAMPLED_FILES - 1) / SAMPLED_FILES))) {
            forecast.add(
                    CuboidForecast.of(parts.open(alike.get(0)), tuned.aggregates(), tuned.cuboids()),
                    (double) alike.stream().mapToLong(PartRef::bytes).sum()
                            / alike.get(0).bytes());
        }
        return forecast;
    }

    private static List<Advice.Missing> missing(CubeUsage used) {
        return used.missing().stream()
                .filter(tally -> Math.round(tally.queries()) > 0)
                .map(tally -> new Advice.Missing(tally.key().get(0), tally.key().get(1), Math.round(tally.queries())))
                .toList();
    }

    private List<String> notes(CubeState cube, Workload workload, CubeUsage used) {
        CuboidRules rules = cube.model().cuboids();
        if (workload.demands().isEmpty()) {
            return List.of("No query has read this cube's cuboids yet, so there is nothing to go by.");
        }
        List<String> notes = new ArrayList<>();
        if (rules.budget() == 0) {
            notes.add("`cuboids.budget` is 0, which leaves no room for other cuboids than the rules require.");
        }
        if (!rules.groups().isEmpty()) {
            List<CuboidListing.Entry> cuboids =
                    CuboidListing.of(cube, parts, used).cuboids();
            long unused = cuboids.stream()
                    .filter(cuboid -> !cuboid.base() && cuboid.queries() == 0)
                    .count();
            if (unused > 0) {
                notes.add(
                        "No recent query read " + unused + " of the " + cuboids.size()
                                + " cuboids. Tuning keeps those that `cuboids.groups` requires: trim the groups, or remove them to let it choose.");
            }
        }
        return notes;
    }
}
