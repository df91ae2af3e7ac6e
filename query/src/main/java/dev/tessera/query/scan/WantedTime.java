package dev.tessera.query.scan;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Granularity;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.segment.IdFilter;
import dev.tessera.core.segment.Part;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Searches;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.plan.ScanSpec;
import dev.tessera.query.plan.TimeFilter;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link TimeFilter} with the values of one execution: which periods to read, and which rows of a part. */
final class WantedTime {
    /** A longer range is taken whole instead of day by day. */
    private static final int MAX_DAYS = 40_000;

    private final CubeModel model;
    private final ScanSpec.@Nullable DimensionFilter days;
    private final Execution execution;
    private long from = Long.MIN_VALUE;
    private long to = Long.MAX_VALUE;
    private @Nullable String tooFine;

    WantedTime(TimeFilter filter, CubeModel model, Execution execution) {
        this.model = model;
        this.days = filter.days();
        this.execution = execution;
        filter.nested().forEach(this::edge);
        for (TimeFilter.Comparison comparison : filter.comparisons()) {
            Long edge = edge(comparison);
            if (edge == null) {
                to = Long.MIN_VALUE;
            } else if (comparison.lower()) {
                from = Math.max(from, edge);
            } else {
                to = Math.min(to, edge);
            }
        }
    }

    /** If a bound lies inside the grain, the reason why the cube cannot answer. */
    @Nullable
    String tooFine() {
        return tooFine;
    }

    /** What the query wants of some ranges, which are in order. */
    List<TimeRange> within(List<TimeRange> ranges) {
        List<TimeRange> wanted = new ArrayList<>();
        for (TimeRange range : ranges) {
            long start = Math.max(from, range.from());
            long end = Math.min(to, range.to());
            if (start < end) {
                addWantedDays(new TimeRange(start, end), wanted);
            }
        }
        return wanted;
    }

    /** Adds the filter that the comparisons need in a part: none if it lies within them, and one on the day if that will do. */
    void addFilter(Part part, List<IdFilter> filters) {
        if (from == Long.MIN_VALUE && to == Long.MAX_VALUE) {
            return;
        }
        int dimension = dimensionIndex(part, Dimension.Kind.DAY);
        LongVector times = (LongVector) part.dictionary(dimension);
        if (splitsADay(from, times) || splitsADay(to, times)) {
            dimension = dimensionIndex(part, Dimension.Kind.GRAIN);
            times = (LongVector) part.dictionary(dimension);
        }
        BitSet ids = new BitSet();
        ids.set(place(times, from), place(times, to));
        filters.add(new IdFilter(dimension, ids));
    }

    /** The comparison's edge on the grain; null if its bound is NULL or too fine. */
    private @Nullable Long edge(TimeFilter.Comparison comparison) {
        if (tooFine != null || !(execution.constant(comparison.bound()) instanceof LocalDateTime value)) {
            return null;
        }
        TimeSpec time = requireNonNull(model.time());
        if (time.zone().getRules().getTransition(value) != null) {
            // Binding the whole comparison refuses an instant in the hour that clocks repeat.
            execution.bind(
                    new Expr.Call(comparison.operator(), List.of(time.column(), comparison.bound()), DataType.BOOLEAN));
        }
        long edge = comparison.edge(value);
        TimeRange cell = time.grain().rangeOf(edge);
        if (cell.from() == edge) {
            return edge;
        }
        return switch (comparison.kind()) {
            case RAW -> {
                tooFine = Rejections.finerThanGrain(
                        model, "the bound " + comparison.operator() + " " + Values.text(value));
                yield null;
            }
            case TRUNCATED -> cell.to();
            case STORED -> comparison.lower() ? cell.from() : cell.to();
        };
    }

    private void addWantedDays(TimeRange range, List<TimeRange> wanted) {
        long first = Math.floorDiv(range.from(), Values.MICROS_PER_DAY);
        long count = Math.floorDiv(range.to() - 1, Values.MICROS_PER_DAY) - first + 1;
        if (days == null || count > MAX_DAYS) {
            wanted.add(range);
            return;
        }
        Column column = days.column();
        long unit = column.type().kind() == DataType.Kind.DATE ? 1 : Values.MICROS_PER_DAY;
        long[] values = new long[(int) count];
        Arrays.setAll(values, day -> (first + day) * unit);
        int[] passed = execution
                .compile(days.condition(), List.of(column))
                .matches(new ColumnBatch(List.of(LongVector.of(column.type(), values)), values.length));
        for (int start = 0, end = 1; start < passed.length; start = end++) {
            while (end < passed.length && passed[end] == passed[end - 1] + 1) {
                end++;
            }
            wanted.add(new TimeRange(
                    Math.max(range.from(), (first + passed[start]) * Values.MICROS_PER_DAY),
                    Math.min(range.to(), (first + passed[end - 1] + 1) * Values.MICROS_PER_DAY)));
        }
    }

    private int dimensionIndex(Part part, Dimension.Kind kind) {
        return part.schema()
                .dimensionIndex(model.aggregates().dimension(kind).orElseThrow().fingerprint());
    }

    private static boolean splitsADay(long edge, LongVector days) {
        return edge != Long.MIN_VALUE
                && edge % Values.MICROS_PER_DAY != 0
                && Arrays.binarySearch(days.values(), 0, days.size(), Granularity.DAY.floor(edge)) >= 0;
    }

    private static int place(LongVector times, long edge) {
        return Searches.first(0, times.size(), id -> times.values()[id] >= edge);
    }
}
