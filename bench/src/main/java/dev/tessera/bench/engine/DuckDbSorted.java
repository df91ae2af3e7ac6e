package dev.tessera.bench.engine;

import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** DuckDB on a workload's one table, sorted so that a filter on the first column skips most of it. */
public final class DuckDbSorted extends DuckDbEngine {
    private final List<String> order;

    public DuckDbSorted(List<String> order, Path folder) {
        super(folder);
        this.order = order;
    }

    @Override
    public String name() {
        return "DuckDB sorted";
    }

    @Override
    void fill(DuckDb database, Dataset dataset, Variant variant) throws SQLException {
        String table = dataset.workload().name();
        database.execute("CREATE TABLE %s AS FROM %s ORDER BY %s"
                .formatted(table, DuckDb.literal(dataset.file(table)), String.join(", ", order)));
    }

    @Override
    List<String> statements(Query query) {
        return List.of(query.sql());
    }
}
