package dev.tessera.bench.engine;

import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.FullCube;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** DuckDB on just the cuboid that suits each query, sorted. The workload names that cuboid. */
public final class DuckDbCuboids extends DuckDbEngine {
    private static final String BITS = "_bits";

    private final FullCube workload;

    public DuckDbCuboids(FullCube workload, Path folder) {
        super(folder);
        this.workload = workload;
    }

    @Override
    public String name() {
        return "DuckDB cuboids";
    }

    @Override
    void fill(DuckDb database, Dataset dataset, Variant variant) throws SQLException {
        CuboidSql sql = new CuboidSql(workload, dataset, variant);
        sql.createSource(database);
        for (Query query : workload.queries().stream().filter(variant::answers).toList()) {
            String table = CuboidSql.table(query.cuboid());
            String keys = sql.keys(query.cuboid());
            database.execute("CREATE TABLE IF NOT EXISTS %s AS %s ORDER BY %s"
                    .formatted(table, sql.fromSource(query.cuboid()), keys));
            if (query.bitsSql() != null) {
                database.execute(
                        "CREATE TABLE IF NOT EXISTS %s AS SELECT %s, bitstring_agg(id, 0, %d) AS bits FROM source GROUP BY ALL"
                                .formatted(table + BITS, keys, database.count("dictionary")));
            }
        }
    }

    @Override
    List<String> statements(Query query) {
        String table = CuboidSql.table(query.cuboid());
        String onLists = query.onCuboid(table);
        return query.bitsSql() == null
                ? List.of(onLists)
                : List.of(onLists, query.bitsSql().formatted(table + BITS));
    }
}
