package dev.tessera.coordinator.build;

import static java.util.Objects.requireNonNull;

import dev.tessera.batch.BuildSession;
import dev.tessera.batch.Reconciliation;
import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.segment.SegmentSource;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import dev.tessera.store.dictionary.DictionaryLog;
import dev.tessera.store.remote.CubeDefinition;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reconciles the periods of one build with what they would replace, and commits those that pass. */
final class Publisher {
    /** One stray time far from the rest must not fill the catalog with empty periods. */
    private static final int MAX_EMPTY_PERIODS = 10_000;

    private static final int MAX_NAMED = 10;

    private final Catalog catalog;
    private final SegmentSource segments;
    private final BuildTables tables;
    private final Clock clock;
    private final Context build;
    private final Set<TimeRange> handled = new HashSet<>();
    private final List<Reconciliation> published = new ArrayList<>();
    private final List<Reconciliation> heldBack = new ArrayList<>();

    /** {@code began} is the cube's version before the source was listed; stream data committed after it is late. */
    record Context(CubeDefinition cube, BuildOrder order, SourceListing source, long began, JobProgress progress) {}

    Publisher(Catalog catalog, SegmentSource segments, BuildTables tables, Clock clock, Context build) {
        this.catalog = catalog;
        this.segments = segments;
        this.tables = tables;
        this.clock = clock;
        this.build = build;
    }

    /** Each period passes or is held back on its own. Those that pass share one commit, since a commit costs more than a small period. */
    synchronized void publish(List<BuildSession.BuiltPeriod> periods) {
        CubeState cube = catalog.byId(build.cube().id());
        List<Segment> added = new ArrayList<>();
        List<Reconciliation> passed = new ArrayList<>();
        List<Reconciliation> tooFew = new ArrayList<>();
        Map<String, Long> incarnations = new HashMap<>();
        for (BuildSession.BuiltPeriod built : periods) {
            handled.add(built.portion().period());
            Portion portion = cube.timeline().withBaseline(built.portion(), build.began());
            boolean appends = build.cube().model().lifecycle().late() == Lifecycle.Late.APPEND;
            Segment segment =
                    segmentOf(List.of(appends ? portion.shadowingThrough(build.began()) : portion), built.parts());
            Reconciliation reconciliation = Reconciliation.of(cube, segment, segments);
            if (build.order().force()
                    || !reconciliation.fallsShort(cube.model().lifecycle().minRatio())) {
                added.add(segment);
                passed.add(reconciliation);
                incarnations.putAll(built.incarnations());
            } else {
                tooFew.add(reconciliation);
            }
        }
        if (!added.isEmpty()) {
            catalog.commit(Commit.replace(cube.id(), List.of(), added), (transaction, before) -> {
                DictionaryLog.requireIncarnations(transaction, incarnations);
                passed.forEach(
                        period -> tables.save(transaction, cube.id(), report(true, before.version() + 1, period)));
            });
            published.addAll(passed);
            passed.forEach(period -> build.progress().log("Published " + describe(period)));
        }
        if (!tooFew.isEmpty()) {
            tables.save(
                    cube.id(),
                    tooFew.stream().map(period -> report(false, 0, period)).toList());
            heldBack.addAll(tooFew);
            tooFew.forEach(period -> build.progress().log("Held back " + describe(period)));
        }
    }

    /** Deals with the periods for which the source had no rows. */
    synchronized void publishEmptyPeriods() {
        CubeState cube = catalog.byId(build.cube().id());
        publish(cube.timeline().visible().stream()
                .flatMap(slice -> slice.portions().stream())
                .filter(portion -> portion.rows() > 0
                        && (cube.model().time() == null || build.order().names(portion.period())))
                .map(Portion::period)
                .distinct()
                .filter(period -> !handled.contains(period))
                .map(BuildSession.BuiltPeriod::empty)
                .toList());
        // Beside a stream, an empty period is left open for events yet to arrive.
        if (cube.model().fact().stream() == null) {
            closeGaps(catalog.byId(cube.id()));
        }
        // The reports tell a schedule that these periods need no second look.
        Stream<TimeRange> last = Stream.of(build.order().span().to())
                .filter(end -> end != Long.MAX_VALUE)
                .map(end -> cube.model().periodOf(end - 1));
        tables.save(
                cube.id(),
                Stream.concat(last, build.order().named().stream().flatMap(cube.model()::periods))
                        .limit(MAX_EMPTY_PERIODS)
                        .filter(handled::add)
                        .map(period -> report(true, 0, Reconciliation.ofNothing(period)))
                        .toList());
    }

    /** A period that was built and had no rows is no gap. One whose partition is missing is. */
    private void closeGaps(CubeState cube) {
        List<TimeRange> gaps =
                TimeRange.intersect(cube.timeline().gaps(), build.order().ranges());
        boolean partitioned = requireNonNull(cube.model().fact().batch()).partition() != null;
        List<TimeRange> missing =
                partitioned ? TimeRange.subtract(gaps, build.source().partitions()) : List.of();
        if (!missing.isEmpty()) {
            build.progress().warn("The source has no partition with files for " + TimeRange.describe(missing) + ".");
        }
        List<Portion> empty = TimeRange.subtract(gaps, missing).stream()
                .flatMap(cube.model()::periods)
                .distinct()
                .limit(MAX_EMPTY_PERIODS + 1L)
                .map(period -> BuildSession.BuiltPeriod.empty(period).portion())
                .toList();
        if (!empty.isEmpty() && empty.size() <= MAX_EMPTY_PERIODS) {
            catalog.commit(Commit.replace(cube.id(), List.of(), List.of(segmentOf(empty, List.of()))));
        }
    }

    private BuildReport report(boolean passed, long version, Reconciliation reconciliation) {
        return new BuildReport(
                build.progress().jobId(),
                clock.instant(),
                passed,
                version,
                build.source().signature(reconciliation.period()),
                reconciliation);
    }

    /** The build's summary; fails if a period was held back. */
    synchronized String outcome() {
        String summary = published.isEmpty()
                ? "Nothing was published."
                : String.format(
                        Locale.ROOT,
                        "Built %s: %,d rows in %d %s.",
                        TimeRange.describe(
                                published.stream().map(Reconciliation::period).toList()),
                        published.stream().mapToLong(Reconciliation::builtRows).sum(),
                        published.size(),
                        published.size() == 1 ? "period" : "periods");
        if (heldBack.isEmpty()) {
            return published.isEmpty()
                    ? "Nothing was built: the source has no rows for "
                            + TimeRange.describe(build.order().ranges()) + "."
                    : summary;
        }
        String named = heldBack.stream()
                .sorted(Comparator.comparing(Reconciliation::period))
                .limit(MAX_NAMED)
                .map(held -> "\n  " + describe(held))
                .collect(Collectors.joining());
        throw new TesseraException(
                ErrorCode.CONFLICT,
                "Held back, because the source has fewer rows than it would replace and may be half loaded:" + named
                        + (heldBack.size() > MAX_NAMED
                                ? "\n  and " + (heldBack.size() - MAX_NAMED) + " more periods"
                                : "")
                        + "\n" + summary
                        + " If the source is right, build again with --force.");
    }

    private Segment segmentOf(List<Portion> portions, List<PartRef> parts) {
        return Segment.create(
                false,
                portions,
                parts,
                build.cube().lookups().values().stream().map(PartRef::key).collect(Collectors.toSet()));
    }

    private static String describe(Reconciliation period) {
        return period.period() + ": " + period.builtRows() + " rows"
                + (period.replacedRows() == 0 ? "" : " in place of " + period.replacedRows());
    }
}
