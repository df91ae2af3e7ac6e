package dev.tessera.bench.workload;

import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;

/** The kinds of file that a workload of one table can be had in. */
public enum Format {
    PARQUET,
    ORC,
    CSV,
    JSON;

    /** The table in this format, converted once. */
    public Path file(Dataset dataset) throws IOException, SQLException {
        String table = dataset.workload().name();
        String rows = "FROM " + DuckDb.literal(dataset.file(table));
        return dataset.kept(table + "." + extension(), target -> write(rows, target));
    }

    /** Writes the result of a query. */
    public void write(String select, Path target) throws IOException, SQLException {
        try (DuckDb database = DuckDb.inMemory()) {
            if (this == ORC) {
                database.read(select, rows -> OrcExport.write(rows, target));
            } else {
                database.execute("COPY (%s) TO %s (FORMAT %s)".formatted(select, DuckDb.literal(target), name()));
            }
        }
    }

    private String extension() {
        return this == JSON ? "jsonl" : name().toLowerCase(Locale.ROOT);
    }
}
