package dev.tessera.bench.engine;

import dev.tessera.bench.peer.Plan;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** DuckDB in this process, on a database file of its own. Subclasses say what it stores and how it is asked. */
abstract class DuckDbEngine implements Engine {
    private final Path folder;

    DuckDbEngine(Path folder) {
        this.folder = folder;
    }

    abstract void fill(DuckDb database, Dataset dataset, Variant variant) throws SQLException;

    abstract List<String> statements(Query query);

    @Override
    public final Loaded load(Dataset dataset, Variant variant) throws SQLException {
        Path file = folder.resolve(getClass().getSimpleName() + ".duckdb");
        return loaded(create(file, dataset, variant), file, () -> Files.delete(file));
    }

    @Override
    public final Loaded prepare(Dataset dataset) throws IOException, SQLException {
        Path file = dataset.kept(
                getClass().getSimpleName() + ".duckdb",
                target -> create(target, dataset, Variant.DISTINCT).close());
        return loaded(DuckDb.inFile(file), file, () -> {});
    }

    private DuckDb create(Path file, Dataset dataset, Variant variant) throws SQLException {
        DuckDb database = DuckDb.inFile(file);
        fill(database, dataset, variant);
        database.execute("CHECKPOINT");
        return database;
    }

    private Loaded loaded(DuckDb database, Path file, Closeable afterwards) {
        return new Loaded() {
            @Override
            public long storedBytes() throws IOException {
                return Files.size(file);
            }

            @Override
            public List<Plan> plans(Query query) {
                return statements(query).stream()
                        .<Plan>map(sql -> () -> database.query(sql))
                        .toList();
            }

            @Override
            public void close() throws IOException, SQLException {
                database.close();
                afterwards.close();
            }
        };
    }
}
