package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.system.harness.Hive;
import dev.tessera.system.harness.Kafka;
import dev.tessera.system.harness.LaunchedServer;
import dev.tessera.system.harness.Oracle;
import dev.tessera.system.harness.SystemTest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Events arrive through Kafka, are replaced from Hive, outlive a crash and are merged; every answer is exact. */
@SystemTest
class MainFlowIT {
    private static final int ROWS = 60_000;
    private static final String CUBE = """
            name: orders_cube
            tables:
              orders:
                columns: {ts: timestamp, item: string, city: string, gift: boolean, buyer: string, shop: bigint,
                          units: int, price: "decimal(10,2)"}
                stream: {kafka: "%s", topic: orders}
                batch: {hive: "%s", table: shop.orders, partition: {column: dt, format: yyyy-MM-dd}}
            time: {column: ts, grain: hour, segment: day}
            dimensions: [item, city, gift]
            measures: ["SUM(units)", "AVG(price)", "MIN(price)", "MAX(units)", "COUNT(DISTINCT buyer)", "COUNT(DISTINCT shop)"]
            """;
    private static final List<String> QUERIES = List.of(
            "SELECT COUNT(*), SUM(units), SUM(price), MIN(price), MAX(units), COUNT(DISTINCT buyer), COUNT(DISTINCT shop) FROM orders",
            "SELECT item, COUNT(*) AS n, COUNT(DISTINCT buyer) FROM orders GROUP BY item ORDER BY n DESC, item LIMIT 10",
            "SELECT date_trunc('hour', ts), gift, SUM(units), AVG(price) FROM orders GROUP BY 1, 2",
            "SELECT city, COUNT(DISTINCT shop) FROM orders WHERE item IN ('item 1', 'item 7') GROUP BY 1",
            "SELECT city, SUM(price) FROM orders WHERE city <> '上海' GROUP BY 1 HAVING COUNT(*) > 3",
            "SELECT COUNT(*), COUNT(DISTINCT buyer) FROM orders WHERE NOT gift"
                    + " AND ts >= TIMESTAMP '2024-03-01 17:00:00' AND ts < TIMESTAMP '2024-03-03 05:00:00'",
            "SELECT COUNT(*), SUM(units), COUNT(DISTINCT buyer) FROM orders WHERE item = 'none'");

    @Test
    void streamThenHiveThenCrashThenMerge(LaunchedServer server, Kafka kafka, Hive hive, Oracle oracle)
            throws Exception {
        // Four days of orders, out of order, with NULLs, text beyond ASCII and integers beyond 32 bits.
        oracle.execute("""
                CREATE TABLE everything AS
                SELECT n, TIMESTAMP '2024-03-01' + to_seconds((hash(n, 1) %% 345600)::BIGINT) AS ts,
                       'item ' || hash(n, 2) %% (1 + hash(n, 3) %% 200) AS item,
                       ['Oslo', 'São Paulo', '上海', '', NULL][1 + (hash(n, 4) %% 5)::INT] AS city,
                       hash(n, 5) %% 7 = 0 AS gift, nullif('b' || hash(n, 6) %% 20000, 'b0') AS buyer,
                       ((hash(n, 7) %% 500)::BIGINT - 250) * 4294967296 AS shop, nullif(hash(n, 8) %% 9, 0)::INT AS units,
                       ((hash(n, 9) %% 100000)::INT * 0.01)::DECIMAL(10, 2) AS price
                FROM range(%d) AS rows(n)
                """.formatted(ROWS));
        // Hive holds the corrected record, with one more unit in each order, which shows which side answers.
        hive.addTable(
                "shop.orders",
                oracle.export(
                        "SELECT * REPLACE (units + 1 AS units), strftime(ts, '%Y-%m-%d') AS dt FROM everything",
                        "orders", "FORMAT parquet, PARTITION_BY dt"));
        // Hive would answer for a day of which the stream had far fewer rows.
        String early = "FROM everything WHERE ts < '2024-03-03' OR n % 40 NOT IN (1, 2)";
        String later = "FROM everything WHERE ts >= '2024-03-03' AND n % 40 = ";

        oracle.execute("CREATE TABLE orders AS " + early);
        Path events = oracle.export(early, "orders.jsonl", "FORMAT json");
        server.run("produce", "orders", events.toString(), "--kafka", kafka.address(), "--partitions", "3");
        server.apply(CUBE.formatted(kafka.address(), hive.address()));
        server.awaitAgreement(oracle, QUERIES);

        server.run("build", "orders_cube", "--from", "2024-03-01", "--to", "2024-03-03");
        oracle.execute("UPDATE orders SET units = units + 1 WHERE ts < '2024-03-03'");
        server.assertAgrees(oracle, QUERIES);
        assertThat(server.json("segments", "orders_cube").findValuesAsText("origin"))
                .contains("stream")
                .filteredOn("batch"::equals)
                .hasSize(2);

        // The crash comes as events are being read, and more arrive while the server is down.
        kafka.produce("orders", oracle.jsonLines(later + 1));
        server.kill();
        kafka.produce("orders", oracle.jsonLines(later + 2));
        oracle.execute("INSERT INTO orders " + later + 1 + " UNION ALL " + later + 2);
        server.start();
        server.awaitAgreement(oracle, QUERIES);
        assertThat(server.json("stream", "status", "orders_cube")
                        .path("accepted")
                        .asLong())
                .isEqualTo(ROWS);

        server.run("merge", "orders_cube");
        server.assertAgrees(oracle, QUERIES);

        server.run("build", "orders_cube", "--from", "2024-03-03", "--to", "2024-03-05");
        oracle.execute("UPDATE orders SET units = units + 1 WHERE ts >= '2024-03-03'");
        server.assertAgrees(oracle, QUERIES);

        server.run("merge", "orders_cube", "--from", "2024-03-01", "--to", "2024-03-05");
        server.run("gc");
        JsonNode segments = server.json("segments", "orders_cube");
        assertThat(segments.findValuesAsText("rows")).containsExactly(Integer.toString(ROWS));
        server.assertAgrees(oracle, QUERIES);
        assertThat(server.answer("SELECT city, COUNT(*) FROM orders GROUP BY 1")
                        .at("/stats/rows_scanned")
                        .asLong())
                .isBetween(1L, ROWS / 10L);
        assertThat(server.run("sql", "SELECT COUNT(*) AS n FROM orders_cube", "--format", "csv"))
                .isEqualTo("n\n" + ROWS + "\n");
    }
}
