package dev.tessera.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;

/** DuckDB: it makes test data, writes it to files, and gives the answers that Tessera must match. */
public final class Oracle implements AutoCloseable {
    private final Path folder;
    private final Connection connection;

    Oracle(Path folder) throws SQLException {
        this.folder = folder;
        connection = DriverManager.getConnection("jdbc:duckdb:");
        execute("SET autoinstall_known_extensions = false");
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Writes a query's rows to a file or folder, with the options of DuckDB's COPY. */
    public Path export(String query, String name, String options) throws SQLException {
        Path target = folder.resolve(name);
        execute("COPY (%s) TO '%s' (%s)".formatted(query, target.toString().replace("'", "''"), options));
        return target;
    }

    public String jsonLines(String query) throws SQLException, IOException {
        return Files.readString(export(query, "rows.jsonl", "FORMAT json"));
    }

    public ResultRows query(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(sql));
        }
    }

    /** Reads and closes a result of any driver. */
    public static ResultRows rows(ResultSet result) throws SQLException {
        try (result) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(value(result, column));
                }
                rows.add(row);
            }
            return new ResultRows(rows);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** Times are spelled as the HTTP API spells them. */
    private static Object value(ResultSet result, int column) throws SQLException {
        Object value = result.getObject(column);
        if (value == null) {
            return null;
        }
        return switch (result.getMetaData().getColumnType(column)) {
            case Types.DATE -> value.toString();
            case Types.TIMESTAMP ->
                DateTimeFormatter.ISO_LOCAL_DATE_TIME
                        .format(result.getObject(column, LocalDateTime.class))
                        .replace('T', ' ');
            default -> value;
        };
    }
}
