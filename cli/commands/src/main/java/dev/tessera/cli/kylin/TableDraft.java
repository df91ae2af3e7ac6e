package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.invalid;
import static dev.tessera.cli.kylin.KylinMetadata.items;
import static dev.tessera.cli.kylin.KylinMetadata.lower;
import static dev.tessera.cli.kylin.KylinMetadata.text;
import static dev.tessera.core.yaml.CubeFileWriter.putUnlessEmpty;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of Kylin's tables, on its way to an entry of {@code tables}. */
final class TableDraft {
    static final String LOCAL_METASTORE = "thrift://localhost:9083";

    private static final Pattern TYPE = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?");
    private static final int MICRO_BATCHES = 1;
    private static final int REALTIME = 20;
    private static final int REALTIME_AND_HIVE = 21;
    private static final Set<Integer> JDBC = Set.of(8, 16);

    private record Declared(
            String type,
            int position,
            @Nullable String path,
            @Nullable String format) {}

    private final String name;
    private final int sourceType;
    private final Map<String, Declared> columns = new LinkedHashMap<>();
    private final List<String> hivePartitions;
    private final @Nullable KylinTopic topic;
    private final Map<String, Map<String, String>> inStream = new LinkedHashMap<>();
    private Map<String, String> partition = Map.of();

    TableDraft(KylinMetadata metadata, String fullName, String project, List<String> notes) {
        JsonNode table = metadata.require("table", fullName, project);
        name = lower(fullName);
        sourceType = table.path("source_type").asInt();
        hivePartitions = Splitter.on(',')
                .trimResults()
                .splitToList(lower(text(
                        metadata.find("table_exd", fullName, project).path("data_source_properties"),
                        "partition_column")));
        topic = switch (sourceType) {
            case MICRO_BATCHES -> KylinTopic.ofMicroBatches(metadata.require("kafka", fullName, project), table, notes);
            case REALTIME, REALTIME_AND_HIVE ->
                KylinTopic.ofRealtime(metadata.require("streaming_v2", fullName, project), notes);
            default -> null;
        };
        readColumns(table, notes);
        if (topic != null) {
            mapMessages(topic);
        }
        if (JDBC.contains(sourceType)) {
            notes.add("Kylin read " + name + " over JDBC. Export it to Parquet or CSV files in the folder " + name
                    + ", beside the cube file.");
        }
    }

    /** As {@code db.table}. */
    String name() {
        return name;
    }

    String bareName() {
        return name.substring(name.indexOf('.') + 1);
    }

    Optional<KylinTopic> topic() {
        return Optional.ofNullable(topic);
    }

    boolean isInHive() {
        return (topic == null || sourceType == REALTIME_AND_HIVE) && !JDBC.contains(sourceType);
    }

    /** Whether Kylin had this column, be it one that it computed from a message's time. */
    boolean has(String column) {
        return columns.containsKey(column) || computes(column);
    }

    boolean computes(String column) {
        return topic != null && TimeDraft.isComputed(column);
    }

    String typeOf(String column) {
        return requireNonNull(columns.get(column)).type();
    }

    /** Declares a column that reads another's values as times, and returns its name. */
    String readAgain(String column, String type, @Nullable String format) {
        String added = column + (type.equals("date") ? "_date" : "_time");
        while (has(added)) {
            added += "_";
        }
        columns.put(
                added, new Declared(type, requireNonNull(columns.get(column)).position(), column, format));
        return added;
    }

    /** Lets builds skip partitions, if Kylin's statistics say that Hive partitions the table by this column. */
    void partitionBy(String column, String format) {
        if (hivePartitions.contains(column)) {
            partition = new TreeMap<>(Map.of("column", column, "format", format));
        }
    }

    /** The table's entry, under a name that may be another than its own. */
    Map<String, Object> content(String declaredAs, String metastore) {
        Map<String, Object> declared = new LinkedHashMap<>();
        columns.forEach((column, details) -> declared.put(column, entry(details, declared.size() + 1)));
        Map<String, Object> content = new LinkedHashMap<>(Map.of("columns", declared));
        if (topic != null) {
            Map<String, Object> stream = new LinkedHashMap<>(Map.of("kafka", topic.brokers()));
            stream.put("topic", topic.topic());
            putUnlessEmpty(stream, "columns", inStream);
            content.put("stream", stream);
        }
        if (isInHive()) {
            Map<String, Object> batch = new LinkedHashMap<>(Map.of("hive", metastore));
            putUnlessEmpty(batch, "table", declaredAs.equals(name) ? "" : name);
            putUnlessEmpty(batch, "partition", partition);
            content.put("batch", batch);
        } else if (topic == null) {
            content.put("batch", Map.of("files", name));
        }
        return content;
    }

    private static Object entry(Declared column, int place) {
        Map<String, Object> entry = new LinkedHashMap<>(Map.of("type", column.type()));
        putUnlessEmpty(entry, "path", column.path());
        putUnlessEmpty(entry, "format", column.format());
        if (column.position() != place) {
            entry.put("position", column.position());
        }
        return entry.size() == 1 ? column.type() : entry;
    }

    private void readColumns(JsonNode table, List<String> notes) {
        List<JsonNode> all = items(table.path("columns"))
                .filter(column -> !computes(lower(text(column, "name"))))
                .sorted(Comparator.comparingInt(column -> column.path("id").asInt()))
                .toList();
        for (int index = 0; index < all.size(); index++) {
            String column = lower(text(all.get(index), "name"));
            String kylinType = text(all.get(index), "datatype");
            String type = type(kylinType);
            if (type == null) {
                notes.add("The column " + name + "." + column + " is left out: its type is " + kylinType + ".");
            } else {
                columns.put(column, new Declared(type, index + 1, null, null));
            }
        }
        if (columns.isEmpty()) {
            throw invalid("The table " + name + " has no columns");
        }
    }

    private void mapMessages(KylinTopic source) {
        source.paths().forEach((column, path) -> {
            if (columns.containsKey(column)) {
                inStream.put(column, new LinkedHashMap<>(Map.of("path", path)));
            }
        });
        Declared time = columns.get(source.timeColumn());
        if (time != null && time.type().equals("timestamp")) {
            // A Hive table beside the topic holds real timestamps.
            inStream.computeIfAbsent(source.timeColumn(), column -> new LinkedHashMap<>())
                    .put("format", source.timeFormat());
        } else {
            int position = time == null ? columns.size() + 1 : time.position();
            columns.put(source.timeColumn(), new Declared("timestamp", position, null, source.timeFormat()));
        }
    }

    private static @Nullable String type(String kylinType) {
        Matcher parts = TYPE.matcher(lower(kylinType).replace(" ", ""));
        if (!parts.matches()) {
            return null;
        }
        return switch (parts.group(1)) {
            case "boolean", "date" -> parts.group(1);
            case "tinyint", "byte", "smallint", "short", "int", "integer", "int4" -> "int";
            case "bigint", "long", "long8" -> "bigint";
            case "float", "real", "double" -> "double";
            case "decimal", "numeric" ->
                parts.group(2) == null
                        ? "decimal(19,4)"
                        : "decimal(" + parts.group(2) + "," + Objects.requireNonNullElse(parts.group(3), "0") + ")";
            case "char", "varchar", "string", "time" -> "string";
            case "timestamp", "datetime" -> "timestamp";
            default -> null;
        };
    }
}
