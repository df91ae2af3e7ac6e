package dev.tessera.ingest.draft;

import static dev.tessera.ingest.draft.YamlLines.scalar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Dataset;
import dev.tessera.core.model.Identifiers;
import dev.tessera.core.model.Table;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a draft's cube file, with the reasons for its choices as comments. */
final class DraftWriter {
    private static final int MAX_NAMED = 12;

    private final YamlLines yaml = new YamlLines();
    private final List<String> warnings = new ArrayList<>();
    private final Sample sample;
    private final List<DraftColumn> columns;
    private final @Nullable TimeChoice time;
    private final ColumnRoles roles;

    DraftWriter(Sample sample, List<DraftColumn> columns, @Nullable TimeChoice time) {
        this.sample = sample;
        this.columns = columns;
        this.time = time;
        this.roles = new ColumnRoles(columns, time == null ? null : time.column());
    }

    /** The zone is null if the source needs one and none was given. */
    Draft write(String table, @Nullable ZoneId zone, Table.@Nullable Partitioning partition) {
        String cube = table.substring(table.indexOf('.') + 1) + "_cube";
        introduce(table, cube);
        yaml.line("name: " + scalar(cube));
        yaml.line("tables:");
        yaml.line("  " + scalar(table) + ":");
        yaml.line("    "
                + (sample.stream() == null
                        ? batch(requireNonNull(sample.batch()), partition, time == null ? zone : null)
                        : stream(sample.stream())));
        yaml.line("    columns:");
        columns.forEach(this::declare);
        List<String> leftOut = sample.seen().leftOut();
        if (!leftOut.isEmpty()) {
            yaml.comment(
                    "Left out, as lists, maps, binary data or repeated names, or past " + ColumnProfiles.MAX_COLUMNS
                            + " columns: " + leftOut.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
                            + (leftOut.size() > MAX_NAMED ? ", ..." : ""));
        }
        if (zone == null) {
            String ask = "The source has INT96 times, which Hive and Spark shift to UTC from a zone that the files do"
                    + " not record. A build fails until that zone is named, even if it is UTC: draft again with --zone,"
                    + " or add `zone` to `" + (time == null ? "batch" : "time") + "`.";
            warnings.add(ask);
            yaml.comment(ask);
        }
        writeTime(zone);
        writeList("dimensions", "what queries group and filter by", roles.dimensions());
        writeList("measures", "what they aggregate; COUNT(*) is always there", roles.measures());
        return new Draft(cube, yaml.toString(), List.copyOf(warnings));
    }

    private void introduce(String table, String cube) {
        ColumnProfiles seen = sample.seen();
        yaml.comment(String.format(
                        Locale.ROOT,
                        sample.whole()
                                ? "Drafted from all %,d rows."
                                : "Drafted from a sample of %,d rows; others may need wider types.",
                        seen.rows())
                + " Save it, change what you like, and run:");
        yaml.comment("  tessera apply FILE");
        if (sample.stream() == null) {
            yaml.comment("  tessera build " + cube + (seen.badRows() > 0 ? " --max-rejects " + seen.badRows() : ""));
        }
        String dimension = roles.dimensions().stream()
                .map(ColumnRoles.Item::column)
                .filter(column -> column.times() == null && !column.identifies())
                .findFirst()
                .map(column -> column.sql() + ", ")
                .orElse("");
        String measure = roles.measures().stream()
                .map(item -> item.entries().get(0))
                .filter(entry -> entry.startsWith("SUM"))
                .findFirst()
                .orElse("COUNT(*)");
        String from =
                Splitter.on('.').splitToStream(table).map(Identifiers::quoted).collect(Collectors.joining("."));
        String query = "SELECT " + dimension + measure + " FROM " + from + (dimension.isEmpty() ? "" : " GROUP BY 1");
        yaml.comment("  tessera sql '" + query.replace("'", "'\\''") + "'");
        seen.firstBadRow()
                .ifPresent(first -> warnings.add(String.format(
                        Locale.ROOT,
                        "%,d of the rows read will be rejected. The first, in %s",
                        seen.badRows(),
                        first)));
    }

    private void declare(DraftColumn column) {
        Map<String, String> keys = new LinkedHashMap<>();
        String type = scalar(column.type().toString());
        List<String> path = column.profile().field.path();
        keys.put("type", type);
        if (!path.equals(List.of(column.name()))) {
            keys.put(
                    "path",
                    path.stream().anyMatch(name -> name.isEmpty() || name.contains("."))
                            ? YamlLines.list(path)
                            : scalar(String.join(".", path)));
        }
        if (column.format() != null) {
            keys.put("format", scalar(column.format()));
        }
        if (!column.nulls().isEmpty()) {
            keys.put("nulls", YamlLines.list(column.nulls()));
        }
        // Rows that were not seen, or that come later, may have more places. Only a Hive table's type is the rule.
        if (column.type().kind() == DataType.Kind.DECIMAL && !sample.hasDeclaredSchema()) {
            keys.put("round", "false");
        }
        if (column.doubtful()) {
            warnings.add("The column " + column.name() + " is kept as "
                    + (column.type().numeric() ? "a number" : "text") + ": " + column.note());
        }
        yaml.line(
                "      " + scalar(column.name()) + ": " + (keys.size() == 1 ? type : YamlLines.mapping(keys)),
                column.note().isEmpty() ? roles.reason(column) : column.note());
    }

    private void writeTime(@Nullable ZoneId zone) {
        if (time == null) {
            String why = columns.stream()
                    .filter(column -> column.times() != null)
                    .flatMap(column -> TimeChoice.objection(column, sample).stream())
                    .findFirst()
                    .orElse("no column is known to hold times");
            yaml.comment("No time, as " + why + ". The cube is one segment, rebuilt whole.");
            return;
        }
        TimeSpread spread = requireNonNull(time.column().times());
        yaml.line("time:");
        yaml.line("  column: " + scalar(time.column().name()), spread.days() == 0 ? "" : spread.toString());
        if (zone != null) {
            yaml.line("  zone: " + scalar(zone.getId()), "epoch times and times with an offset are converted to it");
        }
        yaml.line("  grain: " + time.grain(), "the finest that queries can ask for: minute, hour or day");
        yaml.line("  segment: " + time.period(), "what is built and replaced as one: hour, day or month");
    }

    private void writeList(String key, String meaning, List<ColumnRoles.Item> items) {
        yaml.line(key + (items.isEmpty() ? ": []" : ": ["), meaning);
        for (ColumnRoles.Item item : items) {
            yaml.line(
                    item.entries().stream().map(YamlLines::scalar).collect(Collectors.joining(", ", "  ", ",")),
                    item.comment());
        }
        if (!items.isEmpty()) {
            yaml.line("  ]");
        }
    }

    private static String stream(Table.StreamSource source) {
        Map<String, String> keys = new LinkedHashMap<>();
        keys.put("kafka", scalar(source.kafka()));
        keys.put("topic", scalar(source.topic()));
        if (!source.properties().isEmpty()) {
            keys.put("properties", YamlLines.mapping(Maps.transformValues(source.properties(), YamlLines::scalar)));
        }
        return "stream: " + YamlLines.mapping(keys);
    }

    private static String batch(
            Table.BatchSource source, Table.@Nullable Partitioning partition, @Nullable ZoneId zone) {
        Map<String, String> keys = source.dataset().match(DraftWriter::files, DraftWriter::hive);
        if (zone != null && source.zone() != null) {
            keys.put("zone", scalar(zone.getId()));
        }
        if (partition != null) {
            keys.put("partition", "{column: " + scalar(partition.column()) + ", format: " + partition.format() + "}");
        }
        return "batch: " + YamlLines.mapping(keys);
    }

    private static Map<String, String> files(Dataset.Files files) {
        Map<String, String> keys = new LinkedHashMap<>();
        keys.put("files", scalar(files.location()));
        if (files.format() != null) {
            keys.put("format", files.format());
        }
        if (!files.header()) {
            keys.put("header", "false");
        }
        if (files.delimiter() != null) {
            keys.put("delimiter", scalar(files.delimiter()));
        }
        if (!files.encoding().equals(UTF_8.name())) {
            keys.put("encoding", scalar(files.encoding()));
        }
        return keys;
    }

    private static Map<String, String> hive(Dataset.Hive hive) {
        Map<String, String> keys = new LinkedHashMap<>();
        keys.put("hive", scalar(hive.metastore()));
        keys.put("table", scalar(hive.table()));
        return keys;
    }
}
