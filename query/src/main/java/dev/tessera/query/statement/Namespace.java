package dev.tessera.query.statement;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Relation;
import dev.tessera.sql.dialect.SqlTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The tables that a project's queries can name: its cubes' source tables, and each cube as a flat table. Immutable. */
public final class Namespace {
    private final Map<String, Relation> relations = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<SqlTable> tables;

    Namespace(List<Relation.Cube> cubes) {
        for (Relation.Cube cube : cubes) {
            cube.model()
                    .tables()
                    .forEach(table -> relations.computeIfAbsent(table.name(), name -> source(name, cubes)));
        }
        cubes.forEach(cube -> relations.putIfAbsent(cube.model().name(), flat(cube)));
        this.tables = relations.values().stream()
                .map(relation -> new SqlTable(relation.name(), relation.columns()))
                .toList();
    }

    public List<SqlTable> tables() {
        return tables;
    }

    Relation relation(SqlTable table) {
        return requireNonNull(relations.get(table.name()));
    }

    /** Cubes that share a table may each declare some of its columns. */
    private static Relation source(String name, List<Relation.Cube> cubes) {
        Map<String, Column> columns = new LinkedHashMap<>();
        cubes.stream()
                .flatMap(cube -> cube.model().tables().stream())
                .filter(table -> table.name().equalsIgnoreCase(name))
                .flatMap(table -> table.columns().stream())
                .forEach(column -> columns.putIfAbsent(
                        column.name().toLowerCase(Locale.ROOT), new Column(column.name(), column.type())));
        return new Relation(
                name,
                List.copyOf(columns.values()),
                cubes.stream()
                        .filter(cube -> cube.model().fact().name().equalsIgnoreCase(name))
                        .toList(),
                List.of(),
                cubes.stream()
                        .filter(cube -> cube.model().joins().stream()
                                .anyMatch(join -> join.table().equalsIgnoreCase(name)))
                        .toList());
    }

    /** The time, the dimensions, the detail columns, and then the columns that only measures read. */
    private static Relation flat(Relation.Cube cube) {
        CubeModel model = cube.model();
        Map<Expr, String> names = new LinkedHashMap<>();
        Layout aggregates = model.aggregates();
        aggregates
                .dimension(Dimension.Kind.GRAIN)
                .or(() -> aggregates.dimension(Dimension.Kind.DAY))
                .ifPresent(time -> names.put(time.expression(), time.name()));
        Expr rawTime = model.time() == null ? null : model.time().column();
        model.layouts().stream()
                .flatMap(layout -> layout.dimensions().stream())
                .filter(field -> field.kind() == Dimension.Kind.PLAIN || field.kind() == Dimension.Kind.DERIVED)
                .filter(field -> !field.expression().equals(rawTime))
                .forEach(field -> names.putIfAbsent(field.expression(), field.name()));
        List<Expr> arguments = aggregates.measures().stream()
                .flatMap(measure -> measure.arguments().stream())
                .toList();
        for (Column column : Columns.of(arguments)) {
            if (!column.equals(rawTime) && !names.containsKey(column)) {
                names.put(column, flatName(column, model, names.values()));
            }
        }
        List<Column> columns = names.entrySet().stream()
                .map(field -> new Column(field.getValue(), field.getKey().type()))
                .toList();
        return new Relation(model.name(), columns, List.of(cube), List.copyOf(names.keySet()), List.of());
    }

    private static String flatName(Column column, CubeModel model, Collection<String> taken) {
        Map<String, Table> aliases = new HashMap<>(Map.of(model.factAlias(), model.fact()));
        model.joins().forEach(join -> aliases.put(join.alias(), model.table(join.table())));
        for (Map.Entry<String, Table> alias : aliases.entrySet()) {
            for (Table.TableColumn source : alias.getValue().columns()) {
                if (Column.of(alias.getKey(), source.name(), source.type()).equals(column)) {
                    return Stream.concat(
                                    Stream.of(source.name()),
                                    Stream.iterate(alias.getKey() + "_" + source.name(), name -> name + "_"))
                            .filter(name -> taken.stream().noneMatch(name::equalsIgnoreCase))
                            .findFirst()
                            .orElseThrow();
                }
            }
        }
        throw new IllegalStateException(column.name() + " is no column of cube " + model.name());
    }
}
