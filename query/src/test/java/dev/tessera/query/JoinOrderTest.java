package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.query.api.QueryRequest;
import dev.tessera.query.api.Restrictions;
import dev.tessera.query.api.SourceMode;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Joins in whatever order the optimizer picks, over tables of different sizes with NULLs and repeats. */
class JoinOrderTest extends EngineFixture {
    private static final List<Integer> SIZES = List.of(4, 12, 30, 60, 2000);
    private static final List<String> JOINS =
            List.of("JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");

    /** X and Y stand for tables of the query, T for any table, and N for a number. */
    private static final List<String> KEYS = List.of(
            "X.a = Y.a",
            "X.a = Y.b",
            "X.b = Y.b AND X.c = Y.c",
            "X.a = Y.a AND X.a = Y.b",
            "X.a = Y.a AND Y.c > N",
            "X.b = Y.a AND X.c <> Y.c",
            "X.a + 1 = Y.b",
            "X.a IS NOT DISTINCT FROM Y.b",
            "(X.a = Y.a AND X.c = N AND Y.b > N) OR (X.a = Y.a AND Y.c < N)");

    private static final List<String> FILTERS = List.of(
            "X.a > N",
            "X.b IS NULL",
            "X.c IS NOT NULL",
            "COALESCE(X.a, 0) < N",
            "X.c = Y.c",
            "X.b <= Y.c",
            "X.a NOT IN (1, N)",
            "(X.a < N AND Y.b > N) OR (X.b > N AND Y.c IS NULL)",
            "X.a > N OR Y.a IS NULL",
            "EXISTS (SELECT * FROM T s WHERE s.a = X.a)",
            "EXISTS (SELECT * FROM T s WHERE s.a = X.b AND s.c <> Y.c)",
            "NOT EXISTS (SELECT * FROM T s WHERE s.b = X.a AND s.c > Y.c AND s.a > N)",
            "X.c = N OR NOT EXISTS (SELECT * FROM T s WHERE s.a = Y.a AND X.b > N)",
            "EXISTS (SELECT * FROM T s WHERE s.a = X.a AND NOT EXISTS (SELECT * FROM T u WHERE u.b = s.b AND u.c < s.c))",
            "X.a IN (SELECT b FROM T WHERE c > N)",
            "X.a NOT IN (SELECT b FROM T WHERE b < N)",
            "X.c >= (SELECT MIN(s.c) FROM T s WHERE s.a = Y.a)");

    @BeforeAll
    void defineCubes() {
        for (int table = 0; table < SIZES.size(); table++) {
            warehouse.run("""
                    CREATE TABLE t%1$d AS SELECT i::INT AS id, nullif(pick(i, %1$d, 9), 8) AS a, nullif(pick(i, %1$d + 5, 7), 0) AS b,
                    nullif(pick(i, %1$d + 10, 6), 5) AS c FROM range(%2$d) t(i)""".formatted(table, SIZES.get(table)));
            String kept =
                    table % 2 == 0 ? "detail: {columns: [id, a, b, c], order: [id]}" : "dimensions: [id, a, b, c]";
            warehouse.build(warehouse.define("""
                    name: cube%1$d
                    tables:
                      t%1$d: {columns: {id: int, a: int, b: int, c: int}, batch: {files: t%1$d.csv}}
                    from: t%1$d
                    %2$s
                    """.formatted(table, kept)), 1);
        }
    }

    @Test
    void randomJoinsAgreeWithDuckDb() {
        for (int seed = 0; seed < Integer.getInteger("joins.queries", 120); seed++) {
            Random random = new Random(seed);
            int tables = 2 + random.nextInt(4);
            StringBuilder sql = new StringBuilder(filled("SELECT X.a, COUNT(*), SUM(Y.c) FROM T x0", tables, random));
            for (int table = 1; table < tables; table++) {
                String on = any(KEYS, random).replace("Y", "x" + table);
                sql.append(" " + any(JOINS, random) + filled(" T x" + table + " ON " + on, table, random));
            }
            sql.append(" WHERE TRUE");
            for (int filter = random.nextInt(4); filter > 0; filter--) {
                sql.append(" AND (" + filled(any(FILTERS, random), tables, random) + ")");
            }
            agrees(sql + " GROUP BY 1");
        }
    }

    @Test
    void manyInputsAndCrossProductsAreOrderedGreedily() {
        String chain = IntStream.range(1, 14)
                .mapToObj(table -> " %sJOIN t%d x%d ON x%d.id = x%d.a"
                        .formatted(table % 4 == 0 ? "LEFT " : "", 1 + table % 4, table, table, table / 2))
                .collect(Collectors.joining());
        assertThat(agrees("SELECT x13.b, COUNT(*) FROM t4 x0" + chain + " GROUP BY 1")
                        .rows())
                .isNotEmpty();
        agrees("SELECT COUNT(*), SUM(z.a) FROM t0 x, t1 y, t2 z, t3 w WHERE x.a = w.a AND y.b = z.b");
    }

    @Test
    void theLargestTableStreamsHoweverTheJoinsAreWritten() {
        for (String from : List.of("t0, t1, t2, t4", "t4, t2, t1, t0", "t1, t4, t0, t2")) {
            String plan =
                    explain("SELECT SUM(t4.c) FROM " + from + " WHERE t4.a = t1.id AND t1.b = t0.id AND t4.b = t2.id");
            assertThat(plan.lines()
                            .filter(line -> line.contains("Scan the"))
                            .findFirst()
                            .orElseThrow())
                    .as(plan)
                    .contains("cube4");
        }
    }

    @Test
    void underARowFilterSizesDoNotDecideTheOrder() {
        QueryRequest request = request(
                SourceMode.OFF,
                "EXPLAIN SELECT COUNT(*) FROM t0, t1, t2, t4 WHERE t4.a = t1.id AND t1.b = t0.id AND t4.b = t2.id");
        Restrictions filters =
                new Restrictions(Map.of("cube0", "a > 0", "cube1", "a > 0", "cube2", "a > 0", "cube4", "a > 0"), 100);
        assertThat(read(engine.execute(request, filters)).rows().toString())
                .containsSubsequence("of cube cube0", "of cube cube1", "of cube cube4", "of cube cube2")
                .doesNotContain("rows: ");
    }

    @Test
    void aSumOfDoublesThatIsComparedWithItselfIsComputedOnce() {
        String totals = "WITH totals AS (SELECT a, SUM(id * 0.1e0) AS t, COUNT(*) AS n FROM t4 GROUP BY a) ";
        String best =
                totals + "SELECT a, n FROM totals WHERE a IS NOT NULL AND t = (SELECT MAX(t) FROM totals WHERE a >= 0)";
        assertThat(agrees(best).rows()).hasSize(1);
        assertThat(explain(best)).containsSubsequence("Shared result 1", "Shared result 1");
        assertThat(read(engine.execute(request(SourceMode.ONLY, best))).stats().rowsScanned())
                .isEqualTo(2000);
        agrees(totals + "SELECT x.a, (SELECT COUNT(*) FROM totals y WHERE y.t >= x.t) FROM totals x");
        agrees(totals + "SELECT x.a FROM totals x JOIN t0 ON x.a = id AND id > 99 UNION ALL SELECT a FROM totals");
        String correlated = totals + "SELECT x.a, (SELECT COUNT(*) FROM t4 WHERE id * 20 > x.t) FROM totals x";
        agrees(correlated);
        assertThat(explain(correlated)).containsSubsequence("Shared result 1", "Shared result 1");
        assertThat(explain(best.replace("0.1e0", "0.1"))).doesNotContain("Shared");
    }

    @Test
    void drawsKeysAndFiltersOutOfAlternatives() {
        assertThat(
                        explain(
                                "SELECT COUNT(*) FROM t4, t3 WHERE (t4.a = t3.id AND t3.b = 1 AND t4.c = 2) OR (t4.a = t3.id AND t3.b = 3 AND t4.c = 4)"))
                .doesNotContain("on () = ()")
                .containsPattern("(?i)filter .*b.* IN \\(1, 3\\)");
    }

    @Test
    void existsIsASemiOrAntiJoinAndAFilterMakesAnOuterJoinInner() {
        assertThat(explain("""
                SELECT x.id FROM t2 x LEFT JOIN t3 y ON x.a = y.id WHERE y.b > 1
                AND EXISTS (SELECT * FROM t4 s WHERE s.a = x.a AND s.b <> x.b)
                AND NOT EXISTS (SELECT * FROM t1 s WHERE s.a = x.b AND s.c > x.c)"""))
                .contains("Join SEMI", "Join ANTI", "Join INNER")
                .doesNotContain("Join LEFT", "Join MARK");
    }

    private String explain(String sql) {
        return ask("EXPLAIN " + sql).rows().stream()
                .map(row -> (String) row.get(0))
                .collect(Collectors.joining("\n"));
    }

    private static String filled(String form, int tables, Random random) {
        String x = "x" + random.nextInt(tables);
        String y = "x" + random.nextInt(tables);
        return Pattern.compile("\\b[XYTN]\\b").matcher(form).replaceAll(found -> switch (found.group()) {
            case "X" -> x;
            case "Y" -> y;
            case "T" -> "t" + random.nextInt(SIZES.size() - 1);
            default -> Integer.toString(1 + random.nextInt(5));
        });
    }

    private static String any(List<String> forms, Random random) {
        return forms.get(random.nextInt(forms.size()));
    }
}
