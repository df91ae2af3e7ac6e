package dev.tessera.query.scan;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.segment.PartSchema;
import dev.tessera.core.segment.PartSlice;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Slice;
import dev.tessera.query.exec.CubeScan;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Searches;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.plan.Relation;
import dev.tessera.query.plan.ScanSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The segments that one execution of a scan has to read, and whether they can give what it asks. */
public final class SegmentSelection {
    private final Scanner scanner;
    private final ScanSpec spec;
    private final Execution execution;
    private final CubeState cube;
    private final WantedTime time;
    private final Coverage coverage;
    private final List<TimeRange> wanted;
    private final List<Slice> slices = new ArrayList<>();
    private @Nullable List<PartSlice> parts;
    private @Nullable CubeReader reader;

    SegmentSelection(Scanner scanner, ScanSpec spec, WantedTime time, Execution execution) {
        this.scanner = scanner;
        this.spec = spec;
        this.execution = execution;
        this.cube = execution.cube(spec.cubeId());
        this.time = time;
        this.coverage = scanner.coverage(cube);
        this.wanted = time.within(coverage.covered());
        for (Slice slice : cube.timeline().visible()) {
            for (TimeRange range : slice.ranges()) {
                if (isWanted(range)) {
                    slices.add(slice);
                    break;
                }
            }
        }
    }

    /** For each join that the scan assumes complete and that is not, how many rows it missed and when. */
    public Map<String, String> misses() {
        Map<String, String> misses = new HashMap<>();
        for (String alias : spec.assumed()) {
            long rows = 0;
            List<TimeRange> periods = new ArrayList<>();
            for (Slice slice : slices) {
                for (Portion portion : slice.portions()) {
                    long missed = portion.misses().getOrDefault(alias, 0L);
                    if (missed > 0 && isWanted(portion.period())) {
                        rows += missed;
                        periods.add(portion.period());
                    }
                }
            }
            if (rows > 0) {
                misses.put(
                        alias,
                        spec.hidesRows()
                                ? "some rows"
                                : rows + (rows == 1 ? " row" : " rows") + " in "
                                        + TimeRange.describe(TimeRange.coalesce(periods)));
            }
        }
        return misses;
    }

    /** The fingerprints of the fields that some segment was built without. */
    public Set<String> lacking() {
        return lacking(slices, parts());
    }

    /** Says which ranges are {@link #lacking} what. */
    public String staleReason() {
        Set<String> lacking = lacking();
        List<Slice> stale = slices.stream()
                .filter(slice -> !lacking(List.of(slice), open(List.of(slice))).isEmpty())
                .toList();
        String fields = spec.fields().entrySet().stream()
                .filter(field -> lacking.contains(field.getKey()))
                .map(Map.Entry::getValue)
                .collect(Collectors.joining(", "));
        return "Cube " + cube.name() + " was built without "
                + (spec.role() == Layout.Role.DETAIL ? "detail rows of " : "") + fields + " for "
                + TimeRange.describe(time.within(Coverage.rangesOf(stale))) + ". Run `tessera build " + cube.name()
                + " --stale`, or leave that range out.";
    }

    /** Nothing may be {@link #lacking}. Null if other cubes on the table show that the answer would lack rows. */
    @Nullable
    PlannedScan plan(List<Relation.Cube> cubes, Rejections rejections) {
        List<TimeRange> elsewhere = coveredOnlyBy(cubes);
        long lacked = rowsBeyondThese(cubes, Coverage::rows);
        boolean othersHaveMore = false;
        // Periods of different time columns cannot be compared, so this goes by row counts.
        if (lacked > 0 && !coverage.covered().isEmpty()) {
            if (!spec.time().comparisons().isEmpty() || spec.time().days() != null) {
                lacked = coverage.uncovered(time.within(List.of(TimeRange.ALL))).isEmpty() ? 0 : lacked;
            } else if (cube.model().fact().stream() == null || rowsBeyondThese(cubes, Coverage::builtRows) > 0) {
                // The query asks for all time, and no stream that is a moment behind explains the difference.
                rejections.add(
                        "Cube " + cube.name() + " lacks rows that another cube on the table has. Run `tessera build "
                                + cube.name() + "`, or query " + cube.name() + " as a table.");
                return null;
            }
            othersHaveMore = lacked > 0 && rowsBeyondThese(cubes, Coverage::sealedRows) > 0;
        }
        List<TimeRange> unbuilt = unbuilt(elsewhere);
        if (!unbuilt.isEmpty()) {
            rejections.add("Cube " + cube.name() + " has no data for " + TimeRange.describe(unbuilt)
                    + ", which another cube on the table has. Run `tessera build " + cube.name()
                    + "` for that range, or leave it out.");
            return null;
        }
        double micros = 0;
        for (TimeRange range : elsewhere) {
            micros += (double) range.to() - (double) range.from();
        }
        return new PlannedScan(
                new CubeScan(spec, splits(), reader().rows(), warnings(elsewhere, othersHaveMore)), micros, lacked);
    }

    CubeReader reader() {
        if (reader == null) {
            reader = new CubeReader(spec, parts(), time, execution);
        }
        return reader;
    }

    private List<CubeScan.Split> splits() {
        List<CubeScan.Split> splits = new ArrayList<>(slices.size());
        for (Slice slice : slices) {
            for (PartRef part : slice.segment().parts()) {
                if (part.role() == spec.role()) {
                    splits.add(new CubeScan.Split(part, slice.whole() ? null : slice.ranges()));
                }
            }
        }
        return Collections.unmodifiableList(splits);
    }

    /** The wanted times for which other cubes on the same table have data, and this one has none. */
    private List<TimeRange> coveredOnlyBy(List<Relation.Cube> cubes) {
        List<TimeRange> elsewhere = new ArrayList<>();
        for (Relation.Cube other : cubes) {
            if (!other.id().equals(cube.id())
                    && (coverage.covered().isEmpty()
                            || timeColumn(other.model()).equals(timeColumn(cube.model())))) {
                elsewhere.addAll(
                        time.within(scanner.coverage(execution.cube(other.id())).covered()));
            }
        }
        return elsewhere.isEmpty() ? elsewhere : coverage.uncovered(elsewhere);
    }

    private long rowsBeyondThese(List<Relation.Cube> cubes, ToLongFunction<Coverage> theirRows) {
        long most = 0;
        for (Relation.Cube other : cubes) {
            if (!other.id().equals(cube.id())
                    && !timeColumn(other.model()).equals(timeColumn(cube.model()))
                    && admitsRowsOf(other.model())) {
                most = Math.max(most, theirRows.applyAsLong(scanner.coverage(execution.cube(other.id()))) - rowsSeen());
            }
        }
        return most;
    }

    private boolean admitsRowsOf(CubeModel other) {
        CubeModel model = cube.model();
        return model.where() == null
                || (Objects.equals(model.where(), other.where())
                        && model.joins().equals(other.joins()));
    }

    /** Includes the rows that inner joins dropped. */
    private long rowsSeen() {
        return coverage.rows()
                + cube.model().joins().stream()
                        .filter(Join::inner)
                        .mapToLong(join -> coverage.misses().getOrDefault(join.alias(), 0L))
                        .sum();
    }

    /**
     * Rows that another cube has are known to exist, so a total without them would be wrong. A stream is let off: it may be a
     * moment behind the other cube's, or have filtered out a whole period.
     */
    private List<TimeRange> unbuilt(List<TimeRange> coveredElsewhere) {
        boolean streams = cube.model().fact().stream() != null;
        return coveredElsewhere.stream()
                .filter(range -> !streams || range.from() < coverage.streamedFrom())
                .toList();
    }

    private List<String> warnings(List<TimeRange> coveredElsewhere, boolean othersHaveMore) {
        List<String> warnings = new ArrayList<>();
        List<TimeRange> gaps = time.within(coverage.gaps());
        if (coverage.covered().isEmpty()) {
            warnings.add("Cube " + cube.name() + " has no data yet: nothing was built or streamed.");
        } else if (!gaps.isEmpty() || !coveredElsewhere.isEmpty()) {
            warnings.add("Cube " + cube.name() + " has no data for "
                    + TimeRange.describe(TimeRange.coalesce(Columns.concat(gaps, coveredElsewhere)))
                    + ": nothing was built or streamed there.");
        }
        if (othersHaveMore) {
            warnings.add("Cube " + cube.name() + " has data for " + TimeRange.describe(coverage.covered())
                    + " only, and a cube on another time column of the table has more rows.");
        }
        List<TimeRange> held = time.within(coverage.held());
        if (!held.isEmpty()) {
            warnings.add("Cube " + cube.name() + " holds back late stream events for " + TimeRange.describe(held)
                    + "; they came after a build began, and this answer may lack them.");
        }
        if (cube.model().fact().stream() != null && dependsOnStream()) {
            StreamWarning.of(cube, execution.stream(cube.id()), spec.hidesRows())
                    .ifPresent(warnings::add);
        }
        return warnings;
    }

    /** Times before the stream's first visible period belong to builds, unless late events are added to those. */
    private boolean dependsOnStream() {
        return coverage.covered().isEmpty()
                || cube.model().lifecycle().late() == Lifecycle.Late.APPEND
                || cube.model().time() == null
                || !time.within(List.of(new TimeRange(coverage.streamedFrom(), Long.MAX_VALUE)))
                        .isEmpty();
    }

    private Set<String> lacking(List<Slice> some, List<PartSlice> theirParts) {
        Set<String> fields = spec.fields().keySet();
        if (spec.role() == Layout.Role.DETAIL) {
            for (Slice slice : some) {
                if (slice.segment().parts(spec.role()).isEmpty() && slice.rows() > 0) {
                    return fields;
                }
            }
        }
        Set<String> lacking = new HashSet<>();
        for (PartSlice slice : theirParts) {
            PartSchema schema = slice.part().schema();
            for (String field : fields) {
                if (schema.measureIndex(field) < 0 && schema.dimensionIndex(field) < 0) {
                    lacking.add(field);
                }
            }
        }
        return lacking;
    }

    private List<PartSlice> parts() {
        if (parts == null) {
            parts = open(slices);
        }
        return parts;
    }

    private List<PartSlice> open(List<Slice> some) {
        return some.isEmpty() ? List.of() : scanner.segments().open(cube, some, spec.role());
    }

    private boolean isWanted(TimeRange range) {
        int next = Searches.first(0, wanted.size(), index -> wanted.get(index).to() > range.from());
        return next < wanted.size() && wanted.get(next).overlaps(range);
    }

    private static String timeColumn(CubeModel model) {
        TimeSpec time = model.time();
        return time == null
                ? ""
                : time.column().name().substring(model.factAlias().length());
    }
}
