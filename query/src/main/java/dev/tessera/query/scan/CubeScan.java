package dev.tessera.query.scan;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.core.segment.Cuboid;
import dev.tessera.core.segment.Part;
import dev.tessera.query.api.ScanReport;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.Operators;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.Sort;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Relation;
import dev.tessera.sql.expr.ExprSql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A scan whose parts, cuboids and blocks are chosen. It belongs to one execution. */
public final class CubeScan implements PlanNode {
    /** Waking a thread costs about as much as reading this many rows. */
    private static final int MIN_ROWS_PER_THREAD = 24_000;
    /** Merging this many stored bytes of a set or sketch costs about as much as reading a row. */
    private static final int BYTES_PER_ROW = 8;

    private final ScanSpec spec;
    private final List<PartScan> parts;
    private final List<String> warnings;
    private final SharedDictionaries dictionaries;
    private final long rows;

    CubeScan(ScanSpec spec, List<PartScan> parts, List<String> warnings, SharedDictionaries dictionaries) {
        this.spec = spec;
        this.parts = parts;
        this.warnings = warnings;
        this.dictionaries = dictionaries;
        long total = 0;
        for (PartScan part : parts) {
            total += part.rows();
        }
        this.rows = total;
    }

    /** The stored rows of the blocks to read. */
    public long rows() {
        return rows;
    }

    /** See {@link Relation.Cube#hidesRows}. */
    public boolean hidesRows() {
        return spec.cube().hidesRows();
    }

    @Override
    public List<Column> columns() {
        return spec.columns();
    }

    @Override
    public Operator open(Execution execution) {
        ScanReport report = report();
        execution.report(report);
        // Which parts were worth reading tells which values they hold.
        execution.report(warnings, hidesRows() ? List::of : () -> cuboidNames(report));
        ScanSpec.Top top = spec.top();
        if (top != null) {
            long wanted = Sort.end(top.page(), execution);
            return Operators.concat(parts.stream()
                    .<Operator>map(part -> new LeadingRows(part, spec, top.keys(), wanted, execution.budget()))
                    .toList());
        }
        return new BlockReader(
                parts,
                translations(),
                (int) Math.min(Integer.MAX_VALUE, work() / MIN_ROWS_PER_THREAD),
                execution.budget());
    }

    @Override
    public List<String> explain(Execution execution) {
        List<String> lines = new ArrayList<>();
        lines.add("Scan the " + spec.role().name().toLowerCase(Locale.ROOT) + " of cube "
                + spec.cube().model().name() + " for " + Columns.render(spec.columns())
                + (hidesRows() ? "" : ", rows: " + rows));
        spec.filters()
                .forEach(filter ->
                        lines.add("  Dictionary filter " + ExprSql.render(execution.bind(filter.condition()))));
        parts.stream()
                .filter(part -> !hidesRows())
                .forEach(part -> lines.add("  " + span(part.part()) + ": cuboid "
                        + name(cuboidOf(part)) + ", blocks: " + part.blocks().length + ", rows: " + part.rows()
                        + " of "
                        + part.scan().cuboid().rows()));
        warnings.forEach(warning -> lines.add("  " + warning));
        return lines;
    }

    private List<SharedDictionaries.@Nullable Translation> translations() {
        List<SharedDictionaries.@Nullable Translation> translations = new ArrayList<>();
        for (Dimension dimension : spec.dimensions()) {
            List<Vector> own = new ArrayList<>(parts.size());
            parts.forEach(part -> own.add(part.part().dictionary(part.dimensions()[translations.size()])));
            translations.add(own.size() > 1 ? dictionaries.translate(spec.cube().id(), dimension, own, rows) : null);
        }
        return translations;
    }

    /** In rows, with sets and sketches counted by their size. */
    private long work() {
        long work = rows;
        for (int field = 0; field < spec.measures().size(); field++) {
            boolean collection = spec.measures().get(field).aggregate().collects();
            for (int index = 0; collection && index < parts.size(); index++) {
                PartScan part = parts.get(index);
                Cuboid cuboid = part.scan().cuboid();
                work += cuboid.measureBytes(part.measures()[field]) / cuboid.rows() * part.rows() / BYTES_PER_ROW;
            }
        }
        return work;
    }

    private ScanReport report() {
        Set<String> wanted = new HashSet<>();
        spec.dimensions().forEach(dimension -> wanted.add(dimension.fingerprint()));
        spec.filters().forEach(filter -> wanted.add(filter.dimension().fingerprint()));
        List<ScanReport.Read> reads = new ArrayList<>(2);
        for (PartScan part : parts) {
            // After the query's own filters comes the one that its range of time needs in this part.
            for (int index = spec.filters().size(); index < part.filters().size(); index++) {
                wanted.add(part.part()
                        .schema()
                        .dimensions()
                        .get(part.filters().get(index).dimension())
                        .fingerprint());
            }
            addRead(reads, cuboidOf(part), part.rows());
        }
        return new ScanReport(spec.cube().id(), spec.cube().model(), spec.role(), wanted, reads);
    }

    private static void addRead(List<ScanReport.Read> reads, List<String> cuboid, long rows) {
        for (int index = reads.size() - 1; index >= 0; index--) {
            if (reads.get(index).dimensions().equals(cuboid)) {
                reads.set(index, new ScanReport.Read(cuboid, reads.get(index).rows() + rows));
                return;
            }
        }
        reads.add(new ScanReport.Read(cuboid, rows));
    }

    private Collection<String> cuboidNames(ScanReport report) {
        List<String> names = new ArrayList<>(report.reads().size());
        report.reads().forEach(read -> names.add(name(read.dimensions())));
        return names;
    }

    /** Detail rows have one cuboid, of all their columns. */
    private List<String> cuboidOf(PartScan part) {
        return spec.role() == Layout.Role.DETAIL
                ? List.of()
                : part.part().schema().fingerprints(part.scan().cuboid().dimensions());
    }

    private String name(List<String> dimensions) {
        CubeModel model = spec.cube().model();
        if (spec.role() == Layout.Role.DETAIL) {
            return model.name() + " detail";
        }
        return model.name() + model.aggregates().names(dimensions);
    }

    /** The first and last time in a part. */
    private String span(Part part) {
        Layout layout = spec.cube().model().aggregates();
        return layout.dimension(Dimension.Kind.GRAIN)
                .or(() -> layout.dimension(Dimension.Kind.DAY))
                .map(time -> part.dictionary(part.schema().dimensionIndex(time.fingerprint())))
                .map(times -> "Rows of " + Values.text(requireNonNull(times.value(0))) + " through "
                        + Values.text(requireNonNull(times.value(times.size() - 1))))
                .orElse("All rows");
    }
}
