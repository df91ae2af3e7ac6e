package dev.tessera.bench.engine;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.FullCube;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** DuckDB building the whole cube: the base cuboid from the file, then each other one from its smallest parent. */
public final class DuckDbByLayer extends DuckDbEngine {
    private final FullCube workload;

    public DuckDbByLayer(FullCube workload, Path folder) {
        super(folder);
        this.workload = workload;
    }

    @Override
    public String name() {
        return "DuckDB by layer";
    }

    @Override
    void fill(DuckDb database, Dataset dataset, Variant variant) throws SQLException {
        database.execute("SET preserve_insertion_order = false");
        CuboidSql sql = new CuboidSql(workload, dataset, variant);
        sql.createSource(database);
        Set<String> dimensions = ImmutableSet.copyOf(workload.dimensions());
        Map<Set<String>, Long> rows = new LinkedHashMap<>();
        for (int size = dimensions.size(); size >= 0; size = Math.min(size - 1, workload.maxDimensions())) {
            for (Set<String> cuboid : Sets.combinations(dimensions, size)) {
                String select = rows.entrySet().stream()
                        .filter(built -> built.getKey().containsAll(cuboid))
                        .min(Map.Entry.comparingByValue())
                        .map(parent -> sql.fromParent(cuboid, parent.getKey()))
                        .orElseGet(() -> sql.fromSource(cuboid));
                database.execute("CREATE TABLE " + CuboidSql.table(cuboid) + " AS " + select);
                rows.put(cuboid, database.count(CuboidSql.table(cuboid)));
            }
        }
    }

    @Override
    List<String> statements(Query query) {
        return List.of(query.onCuboid(CuboidSql.table(query.cuboid())));
    }
}
