package dev.tessera.system.harness;

import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/** One test's {@link DuckDb}, with a folder for the files that it writes. Tessera must match its answers. */
public record Oracle(DuckDb duck, Path folder) implements AutoCloseable {
    Oracle(Path folder) throws SQLException {
        this(DuckDb.inMemory(), folder);
    }

    public void execute(String sql) throws SQLException {
        duck.execute(sql);
    }

    public Path export(String query, String name, String options) throws SQLException {
        return duck.export(query, folder.resolve(name), options);
    }

    public String jsonLines(String query) throws SQLException, IOException {
        return Files.readString(export(query, "rows.jsonl", "FORMAT json"));
    }

    public ResultRows query(String sql) throws SQLException {
        return ResultRows.ofJdbc(duck.rows(sql));
    }

    @Override
    public void close() throws SQLException {
        duck.close();
    }
}
