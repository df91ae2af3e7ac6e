package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.invalid;
import static dev.tessera.cli.kylin.KylinMetadata.items;
import static dev.tessera.cli.kylin.KylinMetadata.lower;
import static dev.tessera.cli.kylin.KylinMetadata.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Where a streaming table's messages come from, and how Kylin read them.
 *
 * @param paths the field of each column that is not simply named after it, with dots between the levels
 */
record KylinTopic(String brokers, String topic, String timeColumn, String timeFormat, Map<String, String> paths) {
    /** The micro-batch kind, from the folder {@code kafka}. */
    static KylinTopic ofMicroBatches(JsonNode config, JsonNode table, List<String> notes) {
        Map<String, String> parser = new HashMap<>(Map.of("tsColName", "timestamp"));
        if (!text(config, "timestampField").isEmpty()) {
            parser.put("tsColName", text(config, "timestampField"));
        }
        for (String property : Splitter.on(';').split(text(config, "parserProperties"))) {
            List<String> pair = Splitter.on('=').limit(2).trimResults().splitToList(property);
            parser.put(pair.get(0), pair.get(pair.size() - 1));
        }
        String parserClass = text(config, "parserName");
        if (!parserClass.isEmpty() && !parserClass.endsWith(".TimedJsonStreamParser")) {
            notes.add("The topic's parser " + parserClass + " is not carried over: messages must be JSON.");
        }
        String timeColumn = lower(parser.getOrDefault("tsColName", ""));
        Map<String, String> paths = new LinkedHashMap<>();
        List<String> perhapsNested = new ArrayList<>();
        for (JsonNode column : table.path("columns")) {
            String name = lower(text(column, "name"));
            if (text(column, "comment").contains("|")) {
                paths.put(name, text(column, "comment").replace('|', '.'));
            } else if (name.contains("_") && !name.equals(timeColumn) && !TimeDraft.isComputed(name)) {
                perhapsNested.add(name);
            }
        }
        if (!perhapsNested.isEmpty()) {
            notes.add("Kylin also looked for a column a_b in the nested field a.b. If the messages nest "
                    + String.join(", ", perhapsNested) + ", give each a path, or it is NULL.");
        }
        return new KylinTopic(
                items(config.path("clusters"))
                        .flatMap(cluster -> items(cluster.path("brokers")))
                        .map(broker -> text(broker, "host") + ":" + text(broker, "port"))
                        .collect(Collectors.joining(",")),
                text(config, "topic"),
                timeColumn,
                timeFormat(parser.getOrDefault("tsParser", ""), parser.getOrDefault("tsPattern", ""), notes),
                paths);
    }

    /** The realtime kind of 3.x, from the folder {@code streaming_v2}. */
    static KylinTopic ofRealtime(JsonNode config, List<String> notes) {
        JsonNode parser = config.path("parser_info");
        Map<String, String> paths = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field : parser.path("field_mapping").properties()) {
            if (!field.getKey().equalsIgnoreCase(field.getValue().asText())) {
                paths.put(lower(field.getKey()), field.getValue().asText());
            }
        }
        return new KylinTopic(
                text(config.path("properties"), "bootstrap.servers"),
                text(config.path("properties"), "topic"),
                lower(text(parser, "ts_col_name")),
                timeFormat(text(parser, "ts_parser"), text(parser, "ts_pattern"), notes),
                paths);
    }

    KylinTopic {
        if (brokers.isEmpty() || topic.isEmpty() || timeColumn.isEmpty()) {
            throw invalid("Its Kafka settings lack the brokers, the topic or the timestamp field");
        }
    }

    private static String timeFormat(String parserClass, String pattern, List<String> notes) {
        if (parserClass.endsWith(".DateTimeParser")) {
            return pattern.isEmpty() ? "yyyy-MM-dd HH:mm:ss" : pattern;
        }
        if (!parserClass.matches("|.*\\.(Default|Long)TimeParser")) {
            notes.add("The time parser " + parserClass + " is not carried over: set the time column's format.");
        }
        return pattern.equalsIgnoreCase("S") ? "epoch_seconds" : "epoch_millis";
    }
}
