package dev.tessera.bench.engine;

import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** DuckDB on the raw rows, in its own storage. */
public final class DuckDbRaw extends DuckDbEngine {
    public DuckDbRaw(Path folder) {
        super(folder);
    }

    @Override
    public String name() {
        return "DuckDB raw";
    }

    @Override
    void fill(DuckDb database, Dataset dataset, Variant variant) throws SQLException {
        for (String table : dataset.workload().tables()) {
            database.execute("CREATE TABLE %s AS FROM %s".formatted(table, DuckDb.literal(dataset.file(table))));
        }
    }

    @Override
    List<String> statements(Query query) {
        return List.of(query.sql());
    }
}
