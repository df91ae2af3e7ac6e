package dev.tessera.query.scan;

import com.google.common.primitives.Ints;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.segment.CuboidScan;
import dev.tessera.core.segment.Part;
import dev.tessera.core.segment.PartSchema;
import dev.tessera.core.segment.PartSlice;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.query.exec.CubeScan;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.LookupScan;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.Operators;
import dev.tessera.query.exec.ScanReader;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.plan.Relation;
import dev.tessera.query.plan.ScanSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans and reads the scans of one execution. To compare cubes, planning opens their parts and chooses blocks; that work is
 * kept here, beside the plan. A scan that was planned elsewhere is opened from its splits.
 */
public final class StoredScans implements ScanReader {
    private final Scanner scanner;
    private final IdentityHashMap<CubeScan, CubeReader> readers = new IdentityHashMap<>(4);

    public StoredScans(Scanner scanner) {
        this.scanner = scanner;
    }

    /** Finds the segments that a scan has to read; null if a bound of its time lies inside the grain. */
    public @Nullable SegmentSelection select(ScanSpec spec, Execution execution, Rejections rejections) {
        WantedTime time =
                new WantedTime(spec.time(), execution.cube(spec.cubeId()).model(), execution);
        if (time.tooFine() != null) {
            rejections.add(time.tooFine());
            return null;
        }
        return new SegmentSelection(scanner, spec, time, execution);
    }

    /** The scan of a selection; null if other cubes on the table show that it would lack rows. */
    public @Nullable PlannedScan plan(SegmentSelection selection, List<Relation.Cube> cubes, Rejections rejections) {
        PlannedScan planned = selection.plan(cubes, rejections);
        if (planned != null) {
            readers.put(planned.scan(), selection.reader());
        }
        return planned;
    }

    public PartSchema schemaOf(PartRef part) {
        return scanner.segments().open(part).schema();
    }

    @Override
    public Operator open(CubeScan scan, Execution execution) {
        return Operators.of(reader(scan, execution).read(scan.warnings(), scanner.dictionaries()));
    }

    @Override
    public Operator open(LookupScan lookup, Execution execution) {
        execution.report(List.of(), () -> List.of(lookup.cube() + " lookup " + lookup.table()));
        Part part = scanner.segments().open(lookup.part());
        int[] dimensions = Ints.toArray(lookup.dimensions());
        int[] measures = {0};
        CuboidScan scan = part.scan(List.of(), dimensions, measures);
        PartScan blocks = new PartScan(part, scan, scan.blocks(), dimensions, measures, List.of());
        return Operators.of(
                new BlockReader(List.of(blocks), Collections.nCopies(dimensions.length, null), execution.budget())
                        .morsels(blocks.rows()));
    }

    @Override
    public List<String> explain(CubeScan scan, Execution execution) {
        return reader(scan, execution).explain();
    }

    private CubeReader reader(CubeScan scan, Execution execution) {
        CubeReader planned = readers.get(scan);
        if (planned != null) {
            return planned;
        }
        CubeModel model = execution.cube(scan.spec().cubeId()).model();
        List<PartSlice> parts = new ArrayList<>();
        for (CubeScan.Split split : scan.splits()) {
            Part part = scanner.segments().open(split.part());
            parts.add(split.periods() == null ? PartSlice.whole(part) : PartSlice.within(part, split.periods(), model));
        }
        return new CubeReader(scan.spec(), parts, new WantedTime(scan.spec().time(), model, execution), execution);
    }
}
