package dev.tessera.bench.workload;

import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Rows in time order with independent text dimensions {@code d0}, {@code d1} and so on, whose values are {@code v0},
 * {@code v1} and so on, the first ones the most common.
 *
 * @param values how many each dimension has; there are at least four dimensions
 */
public record Synthetic(String name, int days, List<Integer> values, int maxDimensions) implements FullCube {
    /** A hundred of these rows fall into each cell of the base cuboid. */
    public static Synthetic rollingUp(long rows) {
        return new Synthetic("rolled", 7, List.of((int) Math.max(1, rows / (100 * 7 * 5 * 4 * 3)), 5, 4, 3), 4);
    }

    /** Sixteen dimensions, with the cuboids of up to two. */
    public static Synthetic wide() {
        return new Synthetic("wide", 7, List.of(5000, 30, 8, 500, 2, 3, 5, 7, 12, 20, 24, 50, 100, 200, 1000, 2000), 2);
    }

    /** A year of daily segments. */
    public static Synthetic year() {
        return new Synthetic("yearly", 365, List.of(200, 30, 8, 5), 4);
    }

    @Override
    public String dayColumn() {
        return "dt";
    }

    @Override
    public List<String> dimensions() {
        return IntStream.range(0, values.size()).mapToObj(index -> "d" + index).toList();
    }

    @Override
    public List<Aggregate> aggregates() {
        return List.of(new Aggregate("SUM", "amount"));
    }

    @Override
    public String distinctColumn() {
        return "user_id";
    }

    @Override
    public List<Query> queries() {
        String last = "d" + (values.size() - 1);
        return List.of(
                additive("totals by day", "dt, COUNT(*), SUM(amount)", "GROUP BY 1 ORDER BY 1"),
                additive(
                        "one day by d1",
                        "d1, COUNT(*), SUM(amount)",
                        "WHERE dt = DATE '2025-01-04' GROUP BY 1 ORDER BY 1",
                        "d1"),
                additive(
                        "top 10 d0 at one d1",
                        "d0, SUM(amount)",
                        "WHERE d1 = 'v1' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
                        "d1",
                        "d0"),
                additive(
                        "one %s by day, d2".formatted(last),
                        "dt, d2, COUNT(*)",
                        "WHERE %s = 'v0' GROUP BY 1, 2 ORDER BY 1, 2".formatted(last),
                        last,
                        "d2"),
                users("users"),
                usersBy("users by d2", "d2"));
    }

    @Override
    public void generate(DuckDb database, long rows) throws SQLException {
        database.execute(
                "CREATE MACRO skewed(i, k, n) AS floor(n * pow(hash(i * 32 + k) % 1000003 / 1000003, 1.5))::BIGINT");
        String dimensions = IntStream.range(0, values.size())
                .mapToObj(index -> "'v' || skewed(i, %1$d, %2$d) AS d%1$d".formatted(index, values.get(index)))
                .collect(Collectors.joining(", "));
        database.execute("""
                CREATE VIEW %1$s AS
                SELECT DATE '2025-01-01' + (i * %2$d // %3$d)::INT AS dt, %4$s,
                       'u' || skewed(i, 30, %3$d // 10) AS user_id, skewed(i, 31, 10000) AS amount
                FROM range(%3$d) t(i)
                """.formatted(name, days, rows, dimensions));
    }
}
