package dev.tessera.bench.workload;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBAppender;

/**
 * A week of API calls in time order, with skewed and independent columns. Its base cuboid folds only 1-2% of the rows,
 * which is close to the worst case for a cube.
 */
public final class Events implements FullCube {
    private static final int DAYS = 7;
    private static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);
    private static final List<String> DEVICES = List.of("android", "ios", "web", "desktop", "other");
    private static final List<Integer> STATUSES = List.of(200, 204, 304, 400, 404, 429, 500, 503);
    /** By row count, the sum of bytes and the number of users: published figures are for exactly these rows. */
    private static final Map<Long, List<String>> KNOWN_TOTALS = Map.of(
            2_000_000L, List.of("40410674253", "780143"),
            10_000_000L, List.of("202057584683", "998193"));

    @Override
    public String name() {
        return "events";
    }

    @Override
    public String dayColumn() {
        return "dt";
    }

    @Override
    public List<String> dimensions() {
        return List.of("api", "region", "device", "status", "hr", "app");
    }

    @Override
    public List<Aggregate> aggregates() {
        return List.of(new Aggregate("SUM", "bytes"), new Aggregate("MAX", "latency_ms"));
    }

    @Override
    public String distinctColumn() {
        return "user_id";
    }

    @Override
    public List<Query> queries() {
        return List.of(
                additive("Q1 totals by day", "dt, COUNT(*), SUM(bytes)", "GROUP BY 1 ORDER BY 1"),
                additive(
                        "Q2 one day by region",
                        "region, COUNT(*), SUM(bytes)",
                        "WHERE dt = DATE '2026-01-04' GROUP BY 1 ORDER BY 1",
                        "region"),
                additive(
                        "Q3 top 10 api in a region",
                        "api, COUNT(*)",
                        "WHERE region = 'r03' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
                        "region",
                        "api"),
                additive(
                        "Q4 one api by day, hour",
                        "dt, hr, COUNT(*), MAX(latency_ms)",
                        "WHERE api = 'api_007' GROUP BY 1, 2 ORDER BY 1, 2",
                        "api",
                        "hr"),
                additive(
                        "Q5 3 regions, 5 days by device, status",
                        "device, status, COUNT(*), SUM(bytes)",
                        "WHERE region IN ('r00', 'r05', 'r10') AND dt BETWEEN DATE '2026-01-02' AND DATE '2026-01-06'"
                                + " GROUP BY 1, 2 ORDER BY 1, 2",
                        "region",
                        "device",
                        "status"),
                additive(
                        "Q6 top 20 app at status 200",
                        "app, SUM(bytes)",
                        "WHERE status = 200 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20",
                        "status",
                        "app"),
                users("Q7 users"),
                usersBy("Q8 users by region", "region"),
                new Query(
                        "Q9 users of one api",
                        "SELECT COUNT(DISTINCT user_id) FROM events WHERE api = 'api_007'",
                        List.of("api"),
                        "SELECT COUNT(DISTINCT id) FROM (SELECT unnest(ids) AS id FROM %s WHERE api = 'api_007')"));
    }

    @Override
    public void generate(DuckDb database, long rows) throws SQLException {
        database.execute("""
                CREATE TABLE events (dt DATE, hr INT, api TEXT, app TEXT, region TEXT, city TEXT, device TEXT,
                                     status INT, user_id TEXT, latency_ms INT, bytes BIGINT)
                """);
        try (DuckDBAppender table = database.appender(name())) {
            for (long row = 0; row < rows; row++) {
                double partOfDay = (double) (DAYS * row % rows) / (double) rows;
                int region = skewed(row, 3, 30, 2);
                table.beginRow()
                        .append(FIRST_DAY.plusDays(DAYS * row / rows))
                        .append((int) (24 * StrictMath.pow(partOfDay, 0.7)))
                        .append(numbered("api_", 3, skewed(row, 1, 500, 3)))
                        .append(numbered("app_", 4, skewed(row, 2, 2000, 3)))
                        .append(numbered("r", 2, region))
                        .append(numbered("c", 3, 10L * region + skewed(row, 4, 10, 2)))
                        .append(DEVICES.get(skewed(row, 5, DEVICES.size(), 2)))
                        .append(STATUSES.get(skewed(row, 6, STATUSES.size(), 6)).intValue())
                        .append(numbered("u", 10, Scramble.of(skewed(row, 7, 1_000_000, 2))))
                        .append(1 + (int) (-80 * StrictMath.log(1 - uniform(row, 8))))
                        .append(200L + skewed(row, 9, 100_000, 4))
                        .endRow();
            }
        }
        List<String> known = KNOWN_TOTALS.get(rows);
        if (known != null) {
            List<String> totals = database.query("SELECT SUM(bytes), COUNT(DISTINCT user_id) FROM events")
                    .get(0);
            checkState(totals.equals(known), "the generated totals are %s, not %s", totals, known);
        }
    }

    /** Declares the table's columns in a cube file, as text sources need, and returns the table's entry. */
    public static ObjectNode declare(ObjectNode cube) {
        ObjectNode table = cube.withObject("/tables/events");
        ObjectNode columns = table.putObject("columns").put("dt", "date").put("bytes", "bigint");
        List.of("hr", "status", "latency_ms").forEach(name -> columns.put(name, "int"));
        List.of("api", "app", "region", "city", "device", "user_id").forEach(name -> columns.put(name, "string"));
        return table;
    }

    /** Adds a stream to the table in a cube file, and returns the table's entry. */
    public static ObjectNode streamed(ObjectNode cube, String kafka, String topic) {
        ObjectNode table = declare(cube);
        table.putObject("stream").put("kafka", kafka).put("topic", topic);
        return table;
    }

    public static ObjectNode withBaseCuboidOnly(ObjectNode cube) {
        cube.putObject("cuboids").put("budget", 0).putArray("include").add(cube.get("dimensions"));
        return cube;
    }

    private static String numbered(String prefix, int digits, long number) {
        return prefix + Strings.padStart(Long.toString(number), digits, '0');
    }

    /** A number below the bound; the higher the skew, the more often it is small. */
    private static int skewed(long row, int column, int bound, int skew) {
        return (int) (bound * StrictMath.pow(uniform(row, column), skew));
    }

    private static double uniform(long row, int column) {
        return (double) Scramble.of((int) (16 * row + column)) / 0x1p32;
    }
}
