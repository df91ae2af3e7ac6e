package dev.tessera.query.statement;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Relation;
import dev.tessera.sql.dialect.SqlTable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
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

    /** Cubes that share a table may each declare some of its columns, and one of its two sources. */
    private static Relation source(String name, List<Relation.Cube> cubes) {
        List<Relation.Cube> facts = cubes.stream()
                .filter(cube -> cube.model().fact().name().equalsIgnoreCase(name))
                .toList();
        List<Relation.Cube> snapshots = cubes.stream()
                .filter(cube -> cube.model().joins().stream()
                        .anyMatch(join -> join.table().equalsIgnoreCase(name)))
                .toList();
        List<CubeModel> models = cubes.stream()
                .map(Relation.Cube::model)
                .filter(model ->
                        model.tables().stream().anyMatch(table -> table.name().equalsIgnoreCase(name)))
                .toList();
        Table table = models.stream()
                .map(model -> model.table(name))
                .reduce(Table::completedBy)
                .orElseThrow();
        ZoneId zone = Stream.concat(facts.stream().map(Relation.Cube::model), models.stream())
                .filter(model -> model.time() != null)
                .findFirst()
                .map(CubeModel::zone)
                .orElse(ZoneOffset.UTC);
        return new Relation(
                name,
                table.columns().stream()
                        .map(column -> new Column(column.name(), column.type()))
                        .toList(),
                facts,
                List.of(),
                snapshots,
                new Relation.Source(models.get(0).project(), table, zone));
    }

    /** The time, the dimensions, the detail columns, the columns that only measures read, and then the time's bucket. */
    private static Relation flat(Relation.Cube cube) {
        CubeModel model = cube.model();
        TimeSpec time = model.time();
        Layout aggregates = model.aggregates();
        Dimension bucket = aggregates
                .dimension(Dimension.Kind.GRAIN)
                .or(() -> aggregates.dimension(Dimension.Kind.DAY))
                .orElse(null);
        Map<Expr, String> names = new LinkedHashMap<>();
        if (time != null && bucket != null) {
            names.put(time.column(), bucket.name());
        }
        model.layouts().stream()
                .flatMap(layout -> layout.dimensions().stream())
                .filter(field -> field.kind() == Dimension.Kind.PLAIN || field.kind() == Dimension.Kind.DERIVED)
                .forEach(field -> names.putIfAbsent(field.expression(), field.name()));
        List<Expr> arguments = aggregates.measures().stream()
                .flatMap(measure -> measure.arguments().stream())
                .toList();
        for (Column column : Columns.of(arguments)) {
            if (!names.containsKey(column)) {
                names.put(column, flatName(column, model, names.values()));
            }
        }
        List<Expr> meanings = new ArrayList<>(names.keySet());
        List<Column> columns = new ArrayList<>();
        names.forEach((meaning, name) -> columns.add(new Column(name, meaning.type())));
        if (time != null && bucket != null) {
            String name = bucket.name() + "_" + time.grain();
            if (names.values().stream().noneMatch(name::equalsIgnoreCase)) {
                meanings.add(bucket.expression());
                columns.add(new Column(name, bucket.type()));
            }
        }
        return new Relation(
                model.name(),
                List.copyOf(columns),
                List.of(cube),
                List.copyOf(meanings),
                List.of(),
                new Relation.Source(model.project(), model.fact(), model.zone()));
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
