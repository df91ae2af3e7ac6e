package dev.tessera.cli.kylin;

import static dev.tessera.cli.kylin.KylinMetadata.invalid;
import static dev.tessera.cli.kylin.KylinMetadata.items;
import static dev.tessera.cli.kylin.KylinMetadata.lower;
import static dev.tessera.cli.kylin.KylinMetadata.text;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.tessera.core.model.Identifiers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Kylin model's tables and joins, and the names by which its cubes mean their columns. */
final class KylinModel {
    record Join(String alias, boolean left, List<Column> foreignKey, List<Column> primaryKey) {}

    /** The fact table comes first, since a bare name that several tables have means its column. */
    private final Map<String, TableDraft> tables = new LinkedHashMap<>();

    private final String factAlias;
    private final List<Join> joins;

    KylinModel(JsonNode model, Function<String, TableDraft> reader) {
        Map<String, TableDraft> read = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        factAlias = add(reader.apply(fullName(text(model, "fact_table"))), text(model, "fact_table_alias"));
        Map<String, JsonNode> conditions = new LinkedHashMap<>();
        Stream.concat(items(model.path("lookups")), items(model.path("join_tables")))
                .forEach(lookup -> conditions.put(
                        add(read.computeIfAbsent(fullName(text(lookup, "table")), reader), text(lookup, "alias")),
                        lookup.path("join")));
        joins = inOrder(conditions.entrySet().stream()
                .map(condition -> join(condition.getKey(), condition.getValue()))
                .toList());
    }

    TableDraft fact() {
        return table(factAlias);
    }

    String factAlias() {
        return factAlias;
    }

    List<Join> joins() {
        return joins;
    }

    TableDraft table(String alias) {
        return requireNonNull(tables.get(alias));
    }

    boolean isOfFact(Column column) {
        return column.alias().equals(factAlias);
    }

    /** The column for {@code COLUMN}, {@code ALIAS.COLUMN} or {@code DB.TABLE.COLUMN}. */
    Optional<Column> find(String reference) {
        int dot = reference.lastIndexOf('.');
        String name = lower(reference.substring(dot + 1));
        String owner = lower(reference.substring(0, Math.max(dot, 0)));
        return tables.keySet().stream()
                .filter(alias -> tables.containsKey(owner)
                        ? alias.equals(owner)
                        : owner.isEmpty()
                                || owner.equals(table(alias).name())
                                || owner.equals(table(alias).bareName()))
                .filter(alias -> table(alias).has(name))
                .map(alias -> new Column(alias, name))
                .findFirst();
    }

    Column column(String reference) {
        return find(reference).orElseThrow(() -> invalid("Its model has no column " + reference + " of a known type"));
    }

    /** A reference with no table of its own means one of this table. */
    Column column(String table, String reference) {
        return column(reference.contains(".") || table.isEmpty() ? reference : table + "." + reference);
    }

    List<Column> columns(JsonNode references) {
        return items(references).map(reference -> column(reference.asText())).toList();
    }

    /** The fact table's column that always equals this one, if there is one. */
    Optional<Column> inFact(Column column) {
        if (isOfFact(column)) {
            return Optional.of(column);
        }
        return joins.stream()
                .filter(join -> !join.left() && join.primaryKey().contains(column))
                .findFirst()
                .flatMap(join -> inFact(join.foreignKey().get(join.primaryKey().indexOf(column))));
    }

    /** The shortest name by which a key of the cube file can take the column. */
    String name(Column column) {
        return isAmbiguous(column) ? column.alias() + "." + column.name() : column.name();
    }

    /** The column as an expression spells it. */
    String sql(Column column) {
        if (isComputed(column)) {
            String time = table(column.alias()).topic().orElseThrow().timeColumn();
            return TimeDraft.computation(column.name(), sql(new Column(column.alias(), time)));
        }
        return isAmbiguous(column) ? column.qualifiedSql() : Identifiers.quoted(column.name());
    }

    boolean isComputed(Column column) {
        return table(column.alias()).computes(column.name());
    }

    Map<String, Object> tables(String metastore) {
        Map<String, Object> entries = new LinkedHashMap<>();
        tables.forEach((alias, table) -> {
            Map<String, Object> content = table.content(declaredName(alias), metastore);
            if (!alias.equals(factAlias)) {
                content.put("history", "as_built");
            }
            entries.put(declaredName(alias), content);
        });
        return entries;
    }

    boolean readsHive() {
        return tables.values().stream().anyMatch(TableDraft::isInHive);
    }

    /** Empty if there is nothing to say. */
    String from() {
        if (joins.isEmpty() && factAlias.equals(fact().bareName())) {
            return "";
        }
        StringBuilder from = new StringBuilder(reference(factAlias));
        for (Join join : joins) {
            from.append(join.left() ? "\nLEFT JOIN " : "\nJOIN ")
                    .append(reference(join.alias()))
                    .append(" ON ")
                    .append(Streams.zip(
                                    join.foreignKey().stream(),
                                    join.primaryKey().stream(),
                                    (foreign, primary) -> keySql(foreign) + " = " + primary.qualifiedSql())
                            .collect(Collectors.joining("\n  AND ")));
        }
        return from.toString();
    }

    private String keySql(Column key) {
        if (isComputed(key) && !key.name().equals("day_start")) {
            throw invalid("It joins on " + key.name() + ", and a join can use a stream's time only by the day");
        }
        return isComputed(key) ? sql(key) : key.qualifiedSql();
    }

    private String reference(String alias) {
        String name = declaredName(alias);
        String bare = name.substring(name.indexOf('.') + 1);
        boolean shared = tables.values().stream()
                .anyMatch(
                        other -> other.bareName().equals(bare) && !other.name().equals(name));
        String database = shared ? Identifiers.quoted(name.substring(0, name.indexOf('.'))) + "." : "";
        return database + Identifiers.quoted(bare) + (bare.equals(alias) ? "" : " " + Identifiers.quoted(alias));
    }

    /** A fact table that is its own lookup is declared again, under the alias. */
    private String declaredName(String alias) {
        String name = table(alias).name();
        return !alias.equals(factAlias) && name.equals(fact().name())
                ? name.substring(0, name.indexOf('.') + 1) + alias
                : name;
    }

    private boolean isAmbiguous(Column column) {
        return !isComputed(column)
                && tables.values().stream()
                                .filter(table -> table.has(column.name()))
                                .count()
                        > 1;
    }

    private static String fullName(String table) {
        return table.contains(".") ? table : "DEFAULT." + table;
    }

    private String add(TableDraft table, String givenAlias) {
        String alias = givenAlias.isEmpty() ? table.bareName() : lower(givenAlias);
        if (tables.put(alias, table) != null) {
            throw invalid("Its model uses the alias " + alias + " twice");
        }
        return alias;
    }

    private Join join(String alias, JsonNode join) {
        List<Column> foreignKey = columns(join.path("foreign_key"));
        List<Column> primaryKey = items(join.path("primary_key"))
                .map(JsonNode::asText)
                .map(key -> column(alias, key.substring(key.lastIndexOf('.') + 1)))
                .toList();
        String type = lower(text(join, "type"));
        if (primaryKey.isEmpty() || primaryKey.size() != foreignKey.size() || !type.matches("inner|left")) {
            throw invalid("The join of " + alias + " is not an inner or left join on keys of equal length");
        }
        return new Join(alias, type.equals("left"), foreignKey, primaryKey);
    }

    /** Kylin takes joins in any order; in SQL each follows those that its foreign key comes from. */
    private List<Join> inOrder(List<Join> given) {
        List<Join> waiting = new ArrayList<>(given);
        List<Join> ordered = new ArrayList<>();
        Set<String> joined = new HashSet<>(Set.of(factAlias));
        while (!waiting.isEmpty()) {
            Join next = waiting.stream()
                    .filter(join -> join.foreignKey().stream().allMatch(key -> joined.contains(key.alias())))
                    .findFirst()
                    .orElseThrow(() -> invalid("No chain of joins leads from the fact table to "
                            + waiting.get(0).alias()));
            waiting.remove(next);
            ordered.add(next);
            joined.add(next.alias());
        }
        return ordered;
    }
}
