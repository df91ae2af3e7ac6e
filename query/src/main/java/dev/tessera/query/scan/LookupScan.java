package dev.tessera.query.scan;

import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.core.segment.CuboidScan;
import dev.tessera.core.segment.Part;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Refusals;
import dev.tessera.query.plan.Relation;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Reads the latest snapshot of a lookup table: the listed columns of a relation, then how often each row occurs. */
public record LookupScan(Scanner scanner, Relation relation, List<Column> wanted, List<Column> columns)
        implements PlanNode {
    private record Snapshot(String cube, Part part, int[] dimensions) {}

    @Override
    public Operator open(Execution execution) {
        Snapshot snapshot = snapshot(execution);
        execution.report(List.of(), () -> List.of(snapshot.cube() + " lookup " + relation.name()));
        int[] measures = {0};
        CuboidScan scan = snapshot.part().scan(List.of(), snapshot.dimensions(), measures);
        PartScan part = new PartScan(snapshot.part(), scan, scan.blocks(), snapshot.dimensions(), measures, List.of());
        return new BlockReader(List.of(part), Collections.nCopies(wanted.size(), null), 1, execution.budget());
    }

    @Override
    public List<String> explain(Execution execution) {
        return List.of("Scan lookup table " + relation.name() + " of cube "
                + snapshot(execution).cube());
    }

    private Snapshot snapshot(Execution execution) {
        // A lookup table has everyone's rows: all merchants, say.
        List<Relation.Cube> open = relation.snapshots();
        if (Stream.concat(open.stream(), relation.cubes().stream()).anyMatch(Relation.Cube::hidesRows)) {
            throw Refusals.of("Under a row filter, lookup table " + relation.name()
                    + " can be read only through its cube's join and dimensions.");
        }
        Snapshot newest = null;
        long taken = Long.MIN_VALUE;
        for (Relation.Cube cube : open) {
            Table table = cube.model().table(relation.name());
            PartRef latest = execution.cube(cube.id()).lookups().get(table.name());
            if (latest != null && latest.takenMillis() > taken && execution.mayReadSnapshot(table.name(), cube.id())) {
                Part part = scanner.segments().open(latest);
                List<Dimension> fields = Layout.ofLookup(table).dimensions();
                int[] dimensions = wanted.stream()
                        .mapToInt(column -> index(column, fields, part))
                        .toArray();
                if (Arrays.stream(dimensions).allMatch(index -> index >= 0)) {
                    newest = new Snapshot(cube.model().name(), part, dimensions);
                    taken = latest.takenMillis();
                }
            }
        }
        if (newest != null) {
            return newest;
        }
        throw Refusals.of("No snapshot of lookup table " + relation.name()
                + " has the columns that this query reads. Run `tessera build "
                + open.get(0).model().name() + "`.");
    }

    private static int index(Column column, List<Dimension> fields, Part part) {
        return fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(column.name())
                        && field.type().equals(column.type()))
                .mapToInt(field -> part.schema().dimensionIndex(field.fingerprint()))
                .findFirst()
                .orElse(-1);
    }
}
