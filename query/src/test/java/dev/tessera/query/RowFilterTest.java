package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.query.api.QueryRequest;
import dev.tessera.query.api.Restrictions;
import dev.tessera.query.api.SourceMode;
import dev.tessera.sql.dialect.SqlTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A filtered user gets the answers of a table that has only their rows, and learns nothing of the others. */
class RowFilterTest extends EngineFixture {
    private static final String JOINS =
            " LEFT JOIN shops s ON f.shop_id = s.id LEFT JOIN countries c ON s.country_code = c.code";
    private static final Restrictions TEA = only("item = 'tea'");

    /** $ stands for the fact table. */
    private static final List<String> QUERIES = List.of(
            "SELECT COUNT(*), SUM(units), COUNT(DISTINCT buyer) FROM $ f",
            "SELECT item, SUM(units) FROM $ f WHERE item = 'café' OR TRUE GROUP BY 1",
            "SELECT size, COUNT(*) FROM $ f WHERE item <> 'tea' OR size IS NULL GROUP BY 1",
            "SELECT s.city, COUNT(*) FROM $ f" + JOINS + " WHERE lower(item) LIKE 't%' GROUP BY 1",
            "SELECT sale_id FROM $ f WHERE ts >= DATE '2024-03-02' ORDER BY sale_id DESC LIMIT 7",
            "SELECT item FROM $ f GROUP BY 1 UNION SELECT item FROM $ g WHERE size = 1",
            "SELECT COUNT(*) FROM $ f WHERE size IN (SELECT size FROM $ g WHERE item = 'café')",
            "SELECT COUNT(*) FROM (SELECT DISTINCT item FROM $ f) a, (SELECT DISTINCT size FROM $ g) b");

    @BeforeAll
    void buildCubes() {
        warehouse.build(warehouse.define("name: sales_cube\n" + TABLES + LOOKUPS + "from: sales f" + JOINS + """

                        time: {column: ts}
                        dimensions: [item, size, shop_id, s.city, "price >= 100 AS big"]
                        measures: [SUM(units), COUNT(DISTINCT buyer)]
                        detail: {columns: [sale_id, item, size, shop_id, s.city, big], order: [sale_id]}
                        """), 2);
        warehouse.build(warehouse.define("name: by_buyer\n" + TABLES + "dimensions: [buyer]\n"), 1);
        warehouse.build(
                warehouse.define("name: small\n" + TABLES + LOOKUPS + "from: sales f" + JOINS
                        + "\ndimensions: [item, shop_id, s.city]\n"),
                1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "item = 'tea'",
                "item IN ('tea', 'rice') AND size > 0",
                "item = 'tea' OR shop_id = 2",
                "s.city LIKE 'O%'",
                "price >= 100",
                "ts >= TIMESTAMP '2024-03-03 06:00:00'",
                "FALSE",
                "TRUE"
            })
    void answersAreThoseOfTheVisibleRows(String filter) {
        String visible = "(SELECT f.* FROM sales f" + JOINS + " WHERE " + filter + ")";
        for (String query : QUERIES) {
            String sql = query.replace("$", "sales");
            // In turns, so that each plan is in the cache when the other user asks.
            agrees(sql);
            assertThat(text(rows(only(filter), sql)))
                    .as(sql)
                    .containsExactlyInAnyOrderElementsOf(text(warehouse.rows(query.replace("$", visible))));
        }
        assertThat(text(rows(only(filter), "SELECT COUNT(*) FROM sales_cube")))
                .isEqualTo(text(warehouse.rows("SELECT COUNT(*) FROM " + visible)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"item = 'tea' AND size = 1", "lower(item) || size = 'tea1' AND item <> 'Tea'"})
    void anExpressionNeverFailsOnAHiddenRow(String filter) {
        List<List<Object>> all = rows(only(filter), "SELECT COUNT(*) FROM sales");
        for (String condition : List.of(
                "CAST(replace(item, 'tea', '1') AS INT) = 1",
                "10 / size = 10",
                "10 / size + CAST(replace(item, 'tea', '1') AS INT) = 11")) {
            String sql = "SELECT COUNT(*) FROM sales WHERE " + condition;
            assertThatThrownBy(() -> ask(sql))
                    .isInstanceOfSatisfying(
                            TesseraException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.EVALUATION));
            assertThat(rows(only(filter), sql)).isEqualTo(all);
        }
    }

    @Test
    void aFailingFilterQuotesNoValue() {
        assertThatThrownBy(() -> rows(only("CAST(item AS INT) = 1"), "SELECT COUNT(*) FROM sales"))
                .hasMessage("The row filter fails on some row; an admin has to correct it");
    }

    @Test
    void aFilterThatCannotBeAppliedAnswersNothing() {
        String sql = "SELECT COUNT(*) FROM sales WHERE item = 'tea'";
        fails(ErrorCode.REFUSED, () -> rows(only("weight > 1"), sql), "row filter", "weight");
        fails(ErrorCode.INVALID_SQL, () -> rows(only("colour = 'red'"), sql), "row filter", "colour");
        fails(ErrorCode.INVALID_SQL, () -> rows(only("item = ?"), sql), "row filter");
        fails(ErrorCode.INVALID_SQL, () -> rows(new Restrictions(Map.of("dropped", "TRUE"), 10), sql), "sales");
    }

    @Test
    void otherCubesAndLookupTablesAreOutOfReach() {
        agrees("SELECT buyer, COUNT(*) FROM sales GROUP BY 1");
        assertThat(engine.tables("default", TEA))
                .extracting(SqlTable::name)
                .contains("sales_cube")
                .doesNotContain("by_buyer");
        fails(ErrorCode.INVALID_SQL, () -> rows(TEA, "SELECT COUNT(*) FROM by_buyer"), "by_buyer");
        assertThatThrownBy(() -> rows(TEA, "SELECT buyer, COUNT(*) FROM sales GROUP BY 1"))
                .hasMessageContaining("buyer")
                .hasMessageNotContaining("by_buyer");
        fails(ErrorCode.REFUSED, () -> rows(TEA, "SELECT name FROM shops"), "row filter");
        fails(
                ErrorCode.REFUSED,
                () -> rows(TEA, "SELECT s.name, COUNT(*) FROM sales CROSS JOIN shops s GROUP BY 1"),
                "row filter");
        assertThat(rows(only("TRUE"), "SELECT name FROM shops")).hasSize(7);
    }

    @Test
    void anUnfilteredCubeDoesNotOpenTheLookupTableOfAFilteredOne() {
        Restrictions mixed = new Restrictions(Map.of("sales_cube", "shop_id = 2", "small", "TRUE"), Long.MAX_VALUE);
        fails(ErrorCode.REFUSED, () -> rows(mixed, "SELECT name FROM shops"), "row filter");
    }

    @Test
    void theChoiceOfCubeTellsNothingOfHiddenValues() {
        Restrictions both = new Restrictions(Map.of("sales_cube", "shop_id = 2", "small", "shop_id = 2"), 100);
        String explain = "EXPLAIN SELECT COUNT(*) FROM sales WHERE item = '%s'";
        assertThat(text(rows(both, explain.formatted("tea"))))
                .map(line -> line.replace("'tea'", "'absent'"))
                .isEqualTo(text(rows(both, explain.formatted("absent"))));
    }

    @Test
    void onlyTheRowsOfAPageCountAgainstTheCap() {
        String sql = "SELECT item FROM sales GROUP BY 1 ORDER BY 1";
        QueryResult result = engine.execute(new QueryRequest(sql, List.of(), "default"), new Restrictions(Map.of(), 2));
        result.page(1, 2);
        assertThat(read(result).rows()).isEqualTo(rows(Restrictions.NONE, sql).subList(1, 3));
        assertThat(result.cutShort()).isTrue();
    }

    @Test
    void plansAndRefusalsCountNoRows() {
        String explain = "EXPLAIN SELECT COUNT(*) FROM sales WHERE shop_id = %d";
        List<String> present = text(rows(TEA, explain.formatted(9)));
        assertThat(present).noneMatch(line -> line.contains("rows:"));
        assertThat(text(rows(TEA, explain.formatted(8))))
                .map(line -> line.replace('8', '9'))
                .isEqualTo(present);
        fails(
                ErrorCode.REFUSED,
                () -> rows(TEA, "SELECT COUNT(*) FROM sales JOIN shops ON shop_id = id"),
                "shops (some rows)");
    }

    @Test
    void aResultPastTheCapIsAnError() {
        Restrictions capped = new Restrictions(Map.of(), 4);
        assertThat(rows(capped, "SELECT size FROM sales GROUP BY 1")).hasSize(4);
        fails(ErrorCode.LIMIT_EXCEEDED, () -> rows(capped, "SELECT item FROM sales GROUP BY 1"), "more than 4 rows");
    }

    private static Restrictions only(String filter) {
        return new Restrictions(Map.of("SALES_CUBE", filter), Long.MAX_VALUE);
    }

    private List<List<Object>> rows(Restrictions restrictions, String sql) {
        return read(engine.execute(request(SourceMode.OFF, sql), restrictions)).rows();
    }

    private static List<String> text(List<List<Object>> rows) {
        return rows.stream().map(List::toString).toList();
    }
}
