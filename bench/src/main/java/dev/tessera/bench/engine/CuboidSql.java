package dev.tessera.bench.engine;

import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.FullCube;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL that keeps a workload's cuboids in DuckDB tables, with the columns that {@link Query} describes. */
record CuboidSql(FullCube workload, Dataset dataset, Variant variant) {
    static String table(Collection<String> dimensions) {
        return dimensions.stream().sorted().collect(Collectors.joining("_", "cuboid_", ""));
    }

    /** Creates the view {@code source}: the raw rows, with a dense {@code id} for the distinct column if it counts. */
    void createSource(DuckDb database) throws SQLException {
        String rows = DuckDb.literal(dataset.file(workload.name()));
        if (variant == Variant.DISTINCT) {
            String column = workload.distinctColumn();
            database.execute(
                    "CREATE TABLE dictionary AS SELECT %s, (row_number() OVER () - 1)::INT AS id FROM (SELECT DISTINCT %s FROM %s)"
                            .formatted(column, column, rows));
            rows += " JOIN dictionary USING (" + column + ")";
        }
        database.execute("CREATE VIEW source AS FROM " + rows);
    }

    String fromSource(Collection<String> dimensions) {
        return select(dimensions, "COUNT(*)", "list_distinct(list(id))", "source");
    }

    String fromParent(Collection<String> dimensions, Collection<String> parent) {
        return select(dimensions, "SUM(calls)::BIGINT", "list_distinct(flatten(list(ids)))", table(parent));
    }

    String keys(Collection<String> dimensions) {
        return Stream.concat(Stream.of(workload.dayColumn()), dimensions.stream())
                .collect(Collectors.joining(", "));
    }

    private String select(Collection<String> dimensions, String calls, String ids, String from) {
        List<String> columns = new ArrayList<>(List.of(keys(dimensions), calls + " AS calls"));
        for (FullCube.Aggregate aggregate : workload.aggregates()) {
            // Left alone, a sum would be stored in 128 bits.
            String narrowing = aggregate.function().equals("SUM") ? "::BIGINT" : "";
            columns.add(aggregate.sql() + narrowing + " AS " + aggregate.column());
        }
        if (variant == Variant.DISTINCT) {
            columns.add(ids + " AS ids");
        }
        return "SELECT " + String.join(", ", columns) + " FROM " + from + " GROUP BY " + keys(dimensions);
    }
}
