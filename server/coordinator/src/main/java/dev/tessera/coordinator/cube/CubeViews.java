package dev.tessera.coordinator.cube;

import dev.tessera.batch.Reconciliation;
import dev.tessera.coordinator.build.BuildReport;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Slice;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.core.timeline.Timeline;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.store.catalog.FilePins;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Cubes and their segments as users see them. */
public final class CubeViews {
    private final Storage storage;
    private final DisabledCubes switches;
    private final StreamLedger streams;

    /** Times are null where there is no bound. */
    public record RangeView(@Nullable String from, @Nullable String to) {
        static RangeView of(TimeRange range) {
            return new RangeView(timestamp(range.from()), timestamp(range.to()));
        }
    }

    public record CubeView(
            String name,
            String project,
            boolean enabled,
            @Nullable String from,
            @Nullable String to,
            long rows,
            long bytes,
            int segments,
            boolean streaming,
            @Nullable StreamState stream) {}

    public record SegmentView(
            @Nullable String from,
            @Nullable String to,
            String origin,
            long rows,
            long bytes,
            int cuboids,
            boolean sealed) {}

    public record ReportView(
            @Nullable String from,
            @Nullable String to,
            boolean published,
            String outcome,
            @Nullable String reason,
            String job,
            Instant at,
            List<Reconciliation.Value> values) {
        public static ReportView of(BuildReport report, boolean rolledBack) {
            RangeView range = RangeView.of(report.period());
            String reason = report.published() ? null : "fewer rows than reconcile.min_ratio allows";
            return new ReportView(
                    range.from(),
                    range.to(),
                    report.published() && !rolledBack,
                    rolledBack ? "rolled back" : report.published() ? "published" : "held back",
                    reason,
                    report.jobId(),
                    report.at(),
                    report.reconciliation().values());
        }
    }

    public CubeViews(Storage storage, DisabledCubes switches, StreamLedger streams) {
        this.storage = storage;
        this.switches = switches;
        this.streams = streams;
    }

    public CubeView cube(CubeState cube) {
        List<SegmentView> segments = segments(cube);
        RangeView range = RangeView.of(cube.timeline().visible().stream()
                .map(Slice::span)
                .reduce(TimeRange::span)
                .orElse(TimeRange.ALL));
        StreamState stream = null;
        if (cube.model().fact().stream() != null) {
            stream = switches.enabled(cube) ? streams.state(cube.id()) : StreamState.STOPPED;
        }
        return new CubeView(
                cube.name(),
                cube.model().project(),
                switches.enabled(cube),
                range.from(),
                range.to(),
                segments.stream().mapToLong(SegmentView::rows).sum(),
                cube.timeline().segments().stream().mapToLong(Segment::bytes).sum(),
                segments.size(),
                stream == StreamState.RUNNING,
                stream);
    }

    /** The visible segments that have rows, in time order. The deltas of a period count as one realtime segment. */
    public List<SegmentView> segments(CubeState cube) {
        Map<Object, List<Slice>> grouped = cube.timeline().visible().stream()
                .filter(slice -> slice.rows() > 0)
                .sorted(Comparator.comparing(Slice::span))
                .collect(Collectors.groupingBy(
                        slice -> slice.segment().delta()
                                ? slice.span()
                                : slice.segment().id(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return grouped.values().stream().map(CubeViews::segment).toList();
    }

    public TimelineView timeline(String cubeId) {
        try (FilePins.Pin lease = storage.leases().hold()) {
            CubeState cube = storage.catalog().byId(cubeId);
            return TimelineView.of(cube, stale(cube.model(), cube.timeline()));
        }
    }

    /** The visible ranges that were built without some field of the cube. */
    public List<TimeRange> stale(CubeModel model, Timeline timeline) {
        return TimeRange.coalesce(timeline.visible().stream()
                .filter(slice -> model.layouts().stream()
                        .anyMatch(layout ->
                                !storage.parts().fields(slice.segment(), layout).equals(layout.fingerprints())))
                .flatMap(slice -> slice.ranges().stream())
                .toList());
    }

    private static SegmentView segment(List<Slice> slices) {
        Slice first = slices.get(0);
        RangeView range = RangeView.of(first.span());
        return new SegmentView(
                range.from(),
                range.to(),
                first.origin().name().toLowerCase(Locale.ROOT),
                slices.stream().mapToLong(Slice::rows).sum(),
                slices.stream().mapToLong(slice -> slice.segment().bytes()).sum(),
                first.segment().parts(Layout.Role.AGGREGATES).stream()
                        .mapToInt(PartRef::cuboids)
                        .max()
                        .orElse(0),
                !first.segment().delta());
    }

    private static @Nullable String timestamp(long bound) {
        return TimeRange.text(bound) == null ? null : Values.text(Values.dateTime(bound));
    }
}
