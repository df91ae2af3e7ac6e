package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.invalid;
import static dev.tessera.cli.kylin.KylinMetadata.items;
import static dev.tessera.cli.kylin.KylinMetadata.lower;
import static dev.tessera.cli.kylin.KylinMetadata.text;
import static dev.tessera.core.yaml.CubeFileWriter.putUnlessEmpty;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a Kylin cube stores: dimensions, derived columns, measures and raw rows. */
final class KylinFields {
    private final KylinModel star;
    private final JsonNode cube;
    private final List<String> notes;

    /** In the order of the row key, which becomes the sort order. */
    private final Set<Column> dimensions = new LinkedHashSet<>();

    private final Set<Column> derived = new LinkedHashSet<>();
    private final Set<Column> raw = new LinkedHashSet<>();
    private final Set<Column> countedDistinct = new HashSet<>();
    private final Set<String> measures = new LinkedHashSet<>();
    private final List<List<Column>> rankings = new ArrayList<>();
    private final Map<Column, List<Column>> attachedToHost = new HashMap<>();

    KylinFields(KylinModel star, JsonNode cube, List<String> notes) {
        this.star = star;
        this.cube = cube;
        this.notes = notes;
        cube.path("rowkey").path("rowkey_columns").forEach(key -> dimensions.add(star.column(text(key, "column"))));
        boolean keyed = !dimensions.isEmpty();
        cube.path("dimensions").forEach(dimension -> addDimension(dimension, keyed));
        cube.path("measures").forEach(this::addMeasure);
        // Kylin answers a primary key from its foreign key. After a left join they differ where there is no match.
        star.joins().stream()
                .filter(join -> join.left() && dimensions.containsAll(join.foreignKey()))
                .forEach(join -> derived.addAll(join.primaryKey()));
        derived.removeAll(dimensions);
    }

    Set<Column> dimensions() {
        return dimensions;
    }

    /** The groupings that TOP_N measures of several columns rank. */
    List<List<Column>> rankings() {
        return rankings;
    }

    /** The fact table's extended columns that are stored wherever this dimension is. */
    List<Column> attachedTo(Column host) {
        return attachedToHost.getOrDefault(host, List.of());
    }

    void addTo(Map<String, Object> content, @Nullable Column time) {
        putUnlessEmpty(
                content,
                "dimensions",
                dimensions.stream()
                        .filter(column -> !column.equals(time))
                        .map(column ->
                                star.isComputed(column) ? star.sql(column) + " AS " + column.name() : star.name(column))
                        .toList());
        putUnlessEmpty(content, "derived", derived.stream().map(star::name).toList());
        putUnlessEmpty(content, "measures", List.copyOf(measures));
        putUnlessEmpty(content, "dictionaries", dictionaries());
        if (!raw.isEmpty()) {
            List<String> columns = Stream.of(
                            Stream.ofNullable(time), dimensions.stream(), derived.stream(), raw.stream())
                    .flatMap(Function.identity())
                    .map(star::name)
                    .distinct()
                    .toList();
            content.put("detail", Map.of("columns", columns));
        }
    }

    private void addDimension(JsonNode dimension, boolean keyed) {
        String table = text(dimension, "table");
        dimension.path("derived").forEach(column -> addLookedUp(star.column(table, column.asText())));
        String name = text(dimension, "column");
        if (!name.isEmpty() && !name.equalsIgnoreCase("{FK}")) {
            Column column = star.column(table, name);
            // A lookup's column that the row key lacks is a primary key, which Kylin stored as its foreign key.
            if (keyed) {
                addLookedUp(column);
            } else {
                dimensions.add(column);
            }
        }
    }

    private void addLookedUp(Column column) {
        (star.isOfFact(column) ? dimensions : derived).add(column);
    }

    private void addMeasure(JsonNode measure) {
        JsonNode function = measure.path("function");
        String kind = text(function, "expression").toUpperCase(Locale.ROOT);
        List<JsonNode> parameters = Stream.iterate(
                        function.path("parameter"), JsonNode::isObject, parameter -> parameter.path("next_parameter"))
                .toList();
        if (parameters.isEmpty()) {
            throw invalid("The measure " + text(measure, "name") + " has no parameter");
        }
        boolean constant = text(parameters.get(0), "type").equals("constant");
        List<Column> columns = parameters.stream()
                .skip(constant ? 1 : 0)
                .map(parameter -> star.column(text(parameter, "value")))
                .toList();
        String value = constant ? text(parameters.get(0), "value") : star.sql(columns.get(0));
        switch (kind) {
            case "COUNT" -> measures.add(constant ? "COUNT(*)" : "COUNT(" + value + ")");
            case "SUM" -> addSum(value, constant || dimensions.containsAll(columns));
            case "MIN", "MAX" -> measures.add(kind + "(" + value + ")");
            case "COUNT_DISTINCT" -> addDistinct(columns, text(function, "returntype"));
            case "PERCENTILE", "PERCENTILE_APPROX" -> measures.add("APPROX_PERCENTILE(" + value + ")");
            case "STDDEV_SUM" -> measures.add("VARIANCE(" + value + ")");
            case "TOP_N" ->
                addRanking(
                        columns.subList(constant ? 0 : 1, columns.size()),
                        constant ? "COUNT(*)" : "SUM(" + value + ")");
            case "EXTENDED_COLUMN" -> columns.stream().skip(1).forEach(column -> attach(columns.get(0), column));
            case "RAW" -> raw.addAll(columns);
            default -> notes.add("The measure " + text(measure, "name") + " is left out: there is no " + kind + ".");
        }
    }

    /** Kylin's queries say COUNT(DISTINCT ...) for a sketch too, and here that is never an estimate. */
    private void addDistinct(List<Column> columns, String returnType) {
        String arguments = columns.stream().map(star::sql).collect(Collectors.joining(", "));
        measures.add("COUNT(DISTINCT " + arguments + ")");
        if (columns.size() == 1) {
            countedDistinct.addAll(columns);
        }
        if (returnType.startsWith("hllc")) {
            notes.add("COUNT(DISTINCT " + arguments + ") was an estimate and is now exact. APPROX_COUNT_DISTINCT takes"
                    + " less room, if queries ask for it by that name.");
        }
    }

    /** Kylin answers AVG from any sum. Here that takes a count of the values, unless the cuboid has them. */
    private void addSum(String value, boolean valuesAreStored) {
        measures.add("SUM(" + value + ")");
        if (!valuesAreStored) {
            measures.add("AVG(" + value + ")");
        }
    }

    private void addRanking(List<Column> ranked, String total) {
        for (Column column : ranked) {
            if (dimensions.add(column)) {
                notes.add(
                        star.name(column) + " becomes a dimension, since TOP_N is exact. That makes the cube larger.");
            }
        }
        if (ranked.size() == 1) {
            measures.add("TOP_N(" + star.sql(ranked.get(0)) + ", " + total + ")");
        } else {
            measures.add(total);
            rankings.add(ranked);
        }
    }

    private void attach(Column host, Column column) {
        if (star.isOfFact(column) && !dimensions.contains(column)) {
            attachedToHost.computeIfAbsent(host, key -> new ArrayList<>()).add(column);
        }
        addLookedUp(column);
    }

    /** Kylin keeps one global dictionary for a table's column, whichever cube uses it. Only text needs one here. */
    private Map<String, String> dictionaries() {
        Map<String, String> named = new LinkedHashMap<>();
        items(cube.path("dictionaries")).forEach(dictionary -> {
            Column column = star.column(text(dictionary, "column"));
            String owner = text(dictionary, text(dictionary, "reuse").isEmpty() ? "column" : "reuse");
            if (countedDistinct.contains(column)
                    && !star.isComputed(column)
                    && star.table(column.alias()).typeOf(column.name()).equals("string")) {
                String name = star.find(owner)
                        .map(found -> star.table(found.alias()).bareName() + "_" + found.name())
                        .orElse(lower(owner));
                named.put(star.name(column), CubeDraft.safeName(name));
            }
        });
        return named;
    }
}
