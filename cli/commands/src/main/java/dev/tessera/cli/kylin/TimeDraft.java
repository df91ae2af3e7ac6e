package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.text;
import static dev.tessera.core.yaml.CubeFileWriter.putUnlessEmpty;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A cube's {@code time}, from a model's partition column or a stream's timestamp. */
record TimeDraft(
        Column column, @Nullable String grain, @Nullable String segment) {
    /** The columns that Kylin adds to a stream's messages. Its weeks begin on Sunday. */
    private static final Map<String, String> COMPUTED = Map.of(
            "minute_start", "date_trunc('minute', %s)",
            "hour_start", "date_trunc('hour', %s)",
            "day_start", "CAST(%s AS DATE)",
            "week_start", "CAST(date_trunc('week', %s + INTERVAL '1' DAY) AS DATE) - 1",
            "month_start", "CAST(date_trunc('month', %s) AS DATE)",
            "quarter_start", "CAST(date_trunc('quarter', %s) AS DATE)",
            "year_start", "CAST(date_trunc('year', %s) AS DATE)");

    static boolean isComputed(String column) {
        return COMPUTED.containsKey(column);
    }

    static String computation(String column, String timeSql) {
        return requireNonNull(COMPUTED.get(column)).formatted(timeSql);
    }

    static Optional<TimeDraft> of(KylinModel star, JsonNode partition, Set<Column> dimensions, List<String> notes) {
        Optional<KylinTopic> topic = star.fact().topic();
        if (topic.isPresent()) {
            return Optional.of(
                    ofStream(star, new Column(star.factAlias(), topic.get().timeColumn()), dimensions, notes));
        }
        if (text(partition, "partition_date_column").isEmpty()) {
            return Optional.empty();
        }
        Column given = star.column(text(partition, "partition_date_column"));
        Optional<Column> column = star.inFact(given);
        if (column.isEmpty()) {
            notes.add("The partition column " + star.name(given)
                    + " is not in the fact table, so the cube has no time and is rebuilt whole.");
            return Optional.empty();
        }
        if (!text(partition, "partition_time_column").isEmpty()) {
            notes.add("The second partition column, " + star.name(star.column(text(partition, "partition_time_column")))
                    + ", is an ordinary column: builds take whole days.");
        }
        String builder = text(partition, "partition_condition_builder");
        if (!builder.isEmpty() && !builder.endsWith("$DefaultPartitionConditionBuilder")) {
            notes.add("The partition condition builder " + builder + " is not carried over. Check time.");
        }
        return Optional.of(ofPartitions(
                star,
                column.get(),
                text(partition, "partition_date_format"),
                dimensions.contains(column.get()),
                notes));
    }

    Map<String, Object> content(String zone) {
        Map<String, Object> content = new LinkedHashMap<>(Map.of("column", column.name()));
        putUnlessEmpty(content, "zone", zone);
        putUnlessEmpty(content, "grain", grain);
        putUnlessEmpty(content, "segment", segment);
        return content;
    }

    private static TimeDraft ofStream(KylinModel star, Column time, Set<Column> dimensions, List<String> notes) {
        List<String> computed =
                dimensions.stream().filter(star::isComputed).map(Column::name).toList();
        if (!computed.isEmpty()) {
            notes.add(String.join(", ", computed) + ": queries find these in the cube's flat table. On "
                    + star.fact().bareName() + " they must spell out the expressions.");
        }
        if (dimensions.contains(time)) {
            notes.add(time.name() + " is kept by the minute. List it under detail to keep it uncut.");
        }
        return new TimeDraft(
                time, dimensions.contains(time) || computed.contains("minute_start") ? "minute" : null, null);
    }

    /** Text, numbers and exact timestamps stay as they are for queries; time is then a second reading of them. */
    private static TimeDraft ofPartitions(
            KylinModel star, Column column, String givenFormat, boolean isDimension, List<String> notes) {
        TableDraft fact = star.fact();
        String type = fact.typeOf(column.name());
        String format = givenFormat.isEmpty() ? "yyyy-MM-dd" : givenFormat;
        if (type.endsWith("int") && !format.matches("[yMdHms]+")) {
            format = "epoch_millis";
        } else if (!type.equals("timestamp")) {
            fact.partitionBy(column.name(), type.equals("date") ? "yyyy-MM-dd" : format);
        }
        if (type.equals("date") || (type.equals("timestamp") && !isDimension)) {
            return new TimeDraft(column, type.equals("date") ? null : "day", null);
        }
        boolean exact = type.equals("timestamp");
        boolean hours = exact || format.equals("epoch_millis") || format.contains("H");
        String added = fact.readAgain(column.name(), hours ? "timestamp" : "date", exact ? null : format);
        notes.add(column.name() + " stays as it is for queries. The cube's time is the new column " + added
                + ", read from it; a filter on that one is faster.");
        return new TimeDraft(new Column(column.alias(), added), null, hours || format.contains("d") ? null : "month");
    }
}
