package dev.tessera.ingest.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.ingest.source.BatchSources;
import dev.tessera.ingest.source.SourceFile;
import dev.tessera.ingest.source.Split;
import dev.tessera.sql.hive.ViewPlan;
import dev.tessera.sql.hive.ViewPlanner;
import dev.tessera.store.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file of a Hive view's first table as the view's rows.
 *
 * @param plan a {@link ViewPlan} as JSON
 * @param lookups by table, what the view's other tables held when the build was planned
 */
public record ViewFormat(String name, String plan, SourceFile base, Map<String, List<Split>> lookups, String signature)
        implements FileFormat {

    /** The files of a view that may hold rows of the wanted time. */
    public static List<SourceFile> files(
            Table.BatchSource source, String hiveQl, List<String> columns, TimeRange wanted, BatchSources sources) {
        Table.HiveSource view = requireNonNull(source.hive());
        ViewPlan plan = new ViewPlanner(view, sources::inferColumns).plan(hiveQl, columns);
        Map<String, List<Split>> lookups = new TreeMap<>();
        plan.joined()
                .lookups()
                .forEach(table -> lookups.put(
                        table.name(), sources.plan(withSource(table, null, source), TimeRange.ALL, Long.MAX_VALUE)));
        String lookupFiles = SourceFile.signature(
                lookups.values().stream().flatMap(List::stream).map(Split::file).toList());
        String signature =
                Hashing.sha256().hashString(hiveQl + lookupFiles, UTF_8).toString();
        String json = new Json().text(plan);
        return sources.files(firstTable(plan, source), wanted).stream()
                .map(file -> new SourceFile(
                        file.path(),
                        file.length(),
                        file.modified(),
                        new ViewFormat(
                                view.table(),
                                json,
                                file,
                                lookups,
                                signature + file.format().signature()),
                        Map.of(),
                        file.partitionRange(),
                        file.reach(),
                        file.within()))
                .toList();
    }

    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        return new ViewRows(this, new Json().read(plan, ViewPlan.class), slice, projection);
    }

    @Override
    public long[] cuts(FileSlice file, long[] offsets, Projection projection) throws IOException {
        return base.format().cuts(file, offsets, projection);
    }

    /** The first table, partitioned by the column that the view's partition column shows. */
    private static Table firstTable(ViewPlan plan, Table.BatchSource source) {
        Table first = plan.joined().fact();
        Table.Partitioning partition = source.partition();
        if (partition == null) {
            return withSource(first, null, source);
        }
        String prefix = plan.joined().factAlias() + ".";
        if (!(plan.columns().get(SourceColumn.fold(partition.column())) instanceof Expr.Column column)
                || !column.name().startsWith(prefix)) {
            throw new TesseraException(
                    ErrorCode.INVALID_CUBE,
                    "`partition` names " + partition.column() + ", which the view "
                            + requireNonNull(source.hive()).table() + " does not take as it is from " + first.name());
        }
        Table.Partitioning own =
                new Table.Partitioning(column.name().substring(prefix.length()), partition.format(), partition.slack());
        return withSource(first, own, source);
    }

    /** A table behind the view, in the view's zone. */
    private static Table withSource(Table table, Table.@Nullable Partitioning partition, Table.BatchSource view) {
        Table.BatchSource batch =
                new Table.BatchSource(null, requireNonNull(table.batch()).hive(), partition);
        return new Table(table.name(), table.columns(), null, batch.inZone(view.zone()), table.refresh());
    }
}
