package dev.tessera.testing;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** A DuckDB database in this process. It makes data, writes it to files, and gives the answers to compare with. */
public final class DuckDb implements AutoCloseable {
    private final DuckDBConnection connection;

    /** Reads a result row by row. */
    public interface Reader {
        void read(ResultSet rows) throws IOException, SQLException;
    }

    private DuckDb(String location, int threads) throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:" + location).unwrap(DuckDBConnection.class);
        execute("SET autoinstall_known_extensions = false");
        execute("SET threads = " + threads);
    }

    public static DuckDb inMemory() throws SQLException {
        return new DuckDb("", Runtime.getRuntime().availableProcessors());
    }

    /** In memory. With one thread, rows come in the same order every time, and doubles add up to the same sum. */
    public static DuckDb singleThreaded() throws SQLException {
        return new DuckDb("", 1);
    }

    public static DuckDb inFile(Path file) throws SQLException {
        return new DuckDb(file.toString(), Runtime.getRuntime().availableProcessors());
    }

    public static String literal(Path file) {
        return "'" + file.toString().replace("'", "''") + "'";
    }

    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Writes a query's rows to a file or folder, with the options of DuckDB's COPY, such as {@code FORMAT parquet}. */
    public Path export(String query, Path target, String options) throws SQLException {
        execute("COPY (%s) TO %s (%s)".formatted(query, literal(target), options));
        return target;
    }

    public List<List<Object>> rows(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(sql));
        }
    }

    /** Reads and closes a result of any driver. A timestamp is a {@link LocalDateTime}, whatever this JVM's zone. */
    public static List<List<Object>> rows(ResultSet result) throws SQLException {
        try (result) {
            int columns = result.getMetaData().getColumnCount();
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>(columns);
                for (int column = 1; column <= columns; column++) {
                    Object value = result.getObject(column);
                    row.add(value instanceof Timestamp ? result.getObject(column, LocalDateTime.class) : value);
                }
                rows.add(row);
            }
            return rows;
        }
    }

    /** The rows as text. */
    public List<List<String>> query(String sql) throws SQLException {
        return query(connection, sql);
    }

    public void read(String sql, Reader reader) throws IOException, SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            reader.read(result);
        }
    }

    /** Benchmarks read every engine with a JDBC driver in this way. Values become text only when they are compared. */
    public static List<List<String>> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            int columns = result.getMetaData().getColumnCount();
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>(columns);
                for (int column = 1; column <= columns; column++) {
                    row.add(result.getObject(column));
                }
                rows.add(Lists.transform(row, String::valueOf));
            }
            return rows;
        }
    }

    public long count(String table) throws SQLException {
        return Long.parseLong(query("SELECT COUNT(*) FROM " + table).get(0).get(0));
    }

    public DuckDBAppender appender(String table) throws SQLException {
        return connection.createAppender(DuckDBConnection.DEFAULT_SCHEMA, table);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
