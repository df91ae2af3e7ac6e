package dev.tessera.coordinator.cube;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Slice;
import dev.tessera.core.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All of a cube's timeline as users see it, with what is shadowed and what is missing.
 *
 * @param period the unit of building; null, as is {@code zone}, in a cube without time
 * @param buildable whether there is a batch source
 * @param periods in order, from the first that has data to the last
 */
public record TimelineView(
        @Nullable String period, @Nullable String zone, boolean buildable, List<Period> periods) {
    /** A longer hole is one entry, so that a stray event from long ago does not make thousands. */
    private static final int MAX_HOLE_PERIODS = 31;

    /**
     * One period, or a hole.
     *
     * @param batchRows null if it has no build
     * @param streamRows those that are visible; null if there are none
     * @param segments how many are visible, all realtime data counting as one; 0 in a hole
     * @param merged the range of the segment that it shares with other periods, if there is one
     * @param rollbackUntil when the grace period of its build ends; null if there is nothing to go back to any more
     */
    public record Period(
            @Nullable String from,
            @Nullable String to,
            @Nullable Long batchRows,
            @Nullable Long streamRows,
            long shadowedStreamRows,
            int shadowedBuilds,
            int segments,
            CubeViews.@Nullable RangeView merged,
            boolean stale,
            @Nullable Instant rollbackUntil) {}

    /** What the segments hold of one period. */
    private static final class Tally {
        private final Set<String> sealed = new HashSet<>();
        private boolean realtime;
        private @Nullable Portion build;
        private @Nullable Long streamRows;
        private long shadowedStreamRows;
        private int shadowedBuilds;
        private CubeViews.@Nullable RangeView merged;

        void addVisible(Slice slice, Portion portion) {
            if (slice.segment().delta()) {
                realtime = true;
            } else {
                sealed.add(slice.segment().id());
            }
            if (portion.origin() == Origin.BATCH) {
                build = portion;
            } else {
                streamRows = Objects.requireNonNullElse(streamRows, 0L) + portion.rows();
            }
            if (!slice.segment().delta() && slice.portions().size() > 1) {
                merged = CubeViews.RangeView.of(slice.span());
            }
        }

        void addHidden(Portion portion) {
            if (portion.origin() == Origin.BATCH) {
                shadowedBuilds++;
            } else {
                shadowedStreamRows += portion.rows();
            }
        }

        Period view(TimeRange period, boolean stale, Duration grace) {
            CubeViews.RangeView range = CubeViews.RangeView.of(period);
            return new Period(
                    range.from(),
                    range.to(),
                    build == null ? null : build.rows(),
                    streamRows,
                    shadowedStreamRows,
                    shadowedBuilds,
                    sealed.size() + (realtime ? 1 : 0),
                    merged,
                    stale,
                    build == null || build.settled()
                            ? null
                            : build.publishedAt().plus(grace));
        }
    }

    static TimelineView of(CubeState cube, List<TimeRange> stale) {
        CubeModel model = cube.model();
        Timeline timeline = cube.timeline();
        Map<TimeRange, Tally> tallies = new TreeMap<>();
        Function<Portion, Tally> tallyOf = portion -> tallies.computeIfAbsent(portion.period(), unused -> new Tally());
        timeline.visible()
                .forEach(slice -> slice.portions()
                        .forEach(portion -> tallyOf.apply(portion).addVisible(slice, portion)));
        timeline.hidden()
                .forEach(slice -> slice.portions()
                        .forEach(portion -> tallyOf.apply(portion).addHidden(portion)));
        for (TimeRange gap : timeline.gaps()) {
            List<TimeRange> missing =
                    model.periods(gap).limit(MAX_HOLE_PERIODS + 1).toList();
            (missing.size() > MAX_HOLE_PERIODS ? List.of(gap) : missing)
                    .forEach(hole -> tallies.put(hole, new Tally()));
        }
        List<Period> periods = new ArrayList<>();
        tallies.forEach((period, tally) -> periods.add(tally.view(
                period,
                stale.stream().anyMatch(period::overlaps),
                model.lifecycle().grace())));
        TimeSpec time = model.time();
        return new TimelineView(
                time == null ? null : time.period().toString(),
                time == null ? null : time.zone().getId(),
                model.fact().batch() != null,
                periods);
    }
}
