package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.timeline.Origin;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MAX_BY and MIN_BY, as measures and as functions. */
class MaxByTest extends EngineFixture {
    private static final Pattern CALL = Pattern.compile("(MAX|MIN)_BY(\\((?:[^()]|\\((?:[^()]|\\([^()]*\\))*\\))*\\))"
            + "((?: FILTER \\([^()]*\\))?(?: OVER \\([^()]*\\))?)");

    /** One of each type. */
    private static final List<String> VALUES = List.of(
            "weight > 4",
            "size",
            "units",
            "weight - 4",
            "price",
            "CAST(units * price AS DECIMAL(30, 2))",
            "buyer",
            "CAST(ts AS DATE)",
            "ts");

    @BeforeAll
    void buildCubes() {
        String pairs = Lists.cartesianProduct(VALUES, VALUES).stream()
                .map(pair -> "\"MAX_BY(%1$s)\", \"MIN_BY(%1$s)\"".formatted(String.join(", ", pair)))
                .collect(Collectors.joining(", "));
        String cube = warehouse.define("name: sales_cube\n" + TABLES + LOOKUPS + """
                from: sales LEFT JOIN shops s ON sales.shop_id = s.id LEFT JOIN countries c ON s.country_code = c.code
                time: {column: ts, grain: day, segment: day}
                dimensions: [item, shop_id]
                derived: [s.city]
                measures: [%s, "MAX_BY(buyer, price) FILTER (WHERE weight > 4)"]
                """.formatted(pairs));
        warehouse.build(cube, Origin.BATCH, 3, "ts < '2024-03-06'");
        warehouse.build(cube, Origin.STREAM, 1, "ts >= '2024-03-06' AND sale_id % 2 = 0");
        warehouse.build(cube, Origin.STREAM, 1, "ts >= '2024-03-06' AND sale_id % 2 = 1");
        warehouse.run("CREATE TABLE receipts AS FROM sales");
        warehouse.build(warehouse.define("name: receipts_cube\n" + TABLES.replace("sales", "receipts") + """
                from: receipts
                time: {column: ts, grain: day, segment: day}
                dimensions: [item]
                detail: {columns: [ts, item, buyer, units, price, size, shop_id]}
                """), 2);
        // DuckDB's own functions break ties by chance. Structs sort by their fields in turn.
        for (String function : List.of("MAX", "MIN")) {
            warehouse.run(
                    "CREATE MACRO %s_PAIR(v, k) AS CASE WHEN k IS NOT NULL THEN {'k': k, 'rank': v IS %s NULL, 'v': v} END"
                            .formatted(function, function.equals("MAX") ? "NOT" : ""));
        }
    }

    @Test
    void measuresTakeEveryTypeOfValueAndKey() {
        for (String key : VALUES) {
            String calls = VALUES.stream()
                    .map(value -> "MAX_BY(%1$s, %2$s), MIN_BY(%1$s, %2$s)".formatted(value, key))
                    .collect(Collectors.joining(", "));
            agreesWithPairs("SELECT item, shop_id, " + calls + " FROM sales GROUP BY 1, 2");
        }
    }

    @Test
    void uniqueKeysGiveWhatDuckDbsOwnFunctionsDo() {
        agrees(
                "SELECT item, shop_id, MAX_BY(size, ts), MIN_BY(units, ts) FROM sales GROUP BY 1, 2",
                "SELECT item, shop_id, arg_max_null(size, ts), arg_min_null(units, ts) FROM sales GROUP BY 1, 2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                // Measures.
                "SELECT MAX_BY(buyer, price), MIN_BY(buyer, price) FROM sales",
                "SELECT MAX_BY(buyer, price) FROM sales WHERE item = 'none'",
                "SELECT item, shop_id, MAX_BY(price, ts) FROM sales GROUP BY ROLLUP (item, shop_id)",
                "SELECT item, MAX_BY(buyer, price) FILTER (WHERE weight > 4) FROM sales GROUP BY 1",
                "SELECT item, MIN_BY(buyer, units) FILTER (WHERE shop_id > 3), MAX_BY(size, ts) FILTER (WHERE item = 'tea') FROM sales GROUP BY 1",
                "SELECT item, MAX_BY(buyer, CASE WHEN shop_id = 1 THEN price END) FROM sales GROUP BY 1",
                "SELECT item FROM sales GROUP BY 1 HAVING MAX_BY(price, ts) > 50",
                "SELECT city, MAX_BY(price, ts) FROM sales LEFT JOIN shops ON shop_id = id GROUP BY 1",
                "SELECT id, (SELECT MAX_BY(price, ts) FROM sales WHERE shop_id = id) FROM shops",
                // Dimensions.
                "SELECT MAX_BY(item, shop_id), MIN_BY(item, shop_id), MAX_BY(shop_id, item), MIN_BY(shop_id, item) FROM sales",
                "SELECT MAX_BY(item, item), MIN_BY(1, shop_id) FROM sales",
                "SELECT MAX_BY(CASE WHEN item = 'tea' THEN item END, shop_id), MAX_BY(NULL, item), MAX_BY(item, NULL) FROM sales",
                "SELECT city, MAX_BY(item, shop_id), MIN_BY(city, shop_id) FROM shops LEFT JOIN sales ON shop_id = id GROUP BY 1",
                "SELECT MAX_BY(item, n) FROM (SELECT item, shop_id AS n FROM sales UNION ALL SELECT city, id FROM shops) t",
                // Detail, lookups and subqueries.
                "SELECT item, MAX_BY(buyer, ts), MIN_BY(units, size) FILTER (WHERE price > 100) FROM receipts GROUP BY 1",
                "SELECT size, item, MIN_BY(price, buyer) FROM receipts GROUP BY GROUPING SETS (size, item, ())",
                "SELECT country_code, MAX_BY(city, floor_area), MIN_BY(floor_area, name) FROM shops GROUP BY 1",
                "SELECT MAX_BY(item, n), MIN_BY(item, n) FROM (SELECT item, COUNT(*) AS n FROM sales GROUP BY 1) t",
                // Windows.
                "SELECT id, MAX_BY(city, floor_area) OVER (PARTITION BY country_code), MIN_BY(name, city) OVER (ORDER BY id) FROM shops",
                "SELECT ts, MAX_BY(buyer, units) OVER (PARTITION BY item ORDER BY ts ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING) FROM receipts",
                "SELECT ts, MIN_BY(buyer, price) FILTER (WHERE size = 1) OVER (ORDER BY ts ROWS 6 PRECEDING) FROM receipts",
                "SELECT item, MAX_BY(item, COUNT(*)) OVER () FROM sales GROUP BY 1"
            })
    void agreesWithPairs(String sql) {
        agrees(sql, CALL.matcher(sql).replaceAll("struct_extract($1($1_PAIR$2)$3, 'v')"));
    }

    @Test
    void nullKeysAreSkippedAndNullValuesLoseOnlyTies() {
        String sql = "SELECT MAX_BY(v, k), MIN_BY(v, k) FROM (VALUES %s) t(v, k)";
        assertThat(Stream.of(
                                "('a', 1), ('z', NULL), ('b', 2)",
                                "(NULL, 1), ('b', 2), (NULL, 3)",
                                "('b', 1), (NULL, 1), ('a', 1), ('c', 1)")
                        .map(rows -> ask(sql.formatted(rows)).rows().get(0)))
                .containsExactly(List.of("b", "a"), Arrays.asList(null, null), List.of("c", "a"));
    }

    @Test
    void keysThatStartAlikeAreComparedWithoutTheirValues() {
        assertThat(ask(
                                "SELECT MAX_BY(v, k), MIN_BY(v, k) FROM (SELECT 'z' AS v, 'a' AS k UNION ALL"
                                        + " SELECT 'b', CAST(? AS VARCHAR)) t",
                                "a\0")
                        .rows())
                .containsExactly(List.of("b", "z"));
    }

    @Test
    void aFilterGuardsTheValueToo() {
        assertThat(ask("SELECT MIN_BY(10 / shop_id, shop_id) FILTER (WHERE shop_id <> 0) FROM sales")
                        .rows())
                .containsExactly(List.of(10L));
    }

    @Test
    void refusalsNameTheMeasure() {
        refuses(
                "SELECT MAX_BY(sale_id, price) FILTER (WHERE item = 'tea') FROM sales",
                "\"MAX_BY(sales.sale_id, sales.price)\"");
        // A row whose value is NULL still competes, so this is no filter on the stored MAX_BY(price, ts).
        refuses("SELECT MAX_BY(CASE WHEN item = 'tea' THEN price END, ts) FROM sales", "\"MAX_BY(CASE WHEN");
        fails(ErrorCode.INVALID_SQL, () -> ask("SELECT MAX_BY(item) FROM sales"), "MAX_BY");
    }
}
