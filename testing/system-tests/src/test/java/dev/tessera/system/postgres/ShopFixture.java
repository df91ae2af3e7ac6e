package dev.tessera.system.postgres;

import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.Oracle;
import dev.tessera.system.harness.ResultRows;
import dev.tessera.system.harness.SystemTest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** For tests of PostgreSQL clients: a cube in Shanghai's zone, in a project of its own, and the same rows in DuckDB. */
@SystemTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ShopFixture {
    static final String PROJECT = "wire";
    static final int ORDERS = 10_000;

    InProcessServer server;
    Oracle oracle;

    @BeforeAll
    void openShop(InProcessServer shared, Oracle reference) throws Exception {
        server = shared;
        oracle = reference;
        oracle.execute("""
                CREATE TABLE orders AS SELECT TIMESTAMP '2024-03-01' + to_hours(n %% 48 + n // 9000 * 96) AS ts, n, (n %% 3)::INT AS shop_id,
                  ['tea', 'Café', 'it''s', NULL][n %% 4 + 1] AS item, ((n - 5000) / 100)::DECIMAL(12, 2) AS price,
                  n / 7 AS ratio, n %% 5 = 0 AS gift, DATE '1999-12-30' + (n %% 5)::INT AS due FROM range(%d) t(n)""".formatted(ORDERS));
        oracle.execute("CREATE VIEW orders_cube AS FROM orders");
        if (server.run("cubes").contains("orders_cube")) {
            return;
        }
        server.apply("""
                name: orders_cube
                project: %s
                tables:
                  orders: {batch: {files: "%s"}}
                  ref.Shops: {columns: {id: int, City: string}, batch: {files: "%s"}}
                from: orders LEFT JOIN ref.Shops s ON orders.shop_id = s.id
                time: {column: ts, zone: Asia/Shanghai}
                dimensions: [item, gift, s.City]
                measures: ["SUM(price)", "AVG(ratio)"]
                detail: {columns: [n, ts, item, shop_id, price, ratio, gift, due], order: [n]}
                """.formatted(
                        PROJECT,
                        oracle.export("FROM orders", "orders.parquet", "FORMAT parquet"),
                        server.write("wire-shops.csv", "id,City\n0,Oslo\n1,Lima\n2,Rome\n")));
        // The days between have no orders, and stay unbuilt.
        server.run("build", "orders_cube", "--from", "2024-03-01", "--to", "2024-03-03");
        server.run("build", "orders_cube", "--from", "2024-03-05", "--to", "2024-03-07");
    }

    /** Takes more of the URL, such as {@code &prepareThreshold=1}. */
    Connection connect(String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/%s?ApplicationName=test%s"
                        .formatted(server.postgresPort(), PROJECT, options),
                "admin",
                server.location().token());
    }

    static ResultRows query(Connection connection, String sql) throws SQLException {
        return ResultRows.of(connection.createStatement().executeQuery(sql));
    }

    /** The rows as text, with bars between values. */
    static List<String> lines(ResultRows result) {
        return result.rows().stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }
}
