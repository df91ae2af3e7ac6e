package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tessera.core.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VarianceTest extends EngineFixture {
    private static final String READINGS = """
            name: %1$s_cube
            tables:
              %1$s:
                columns: {ts: timestamp, probe: string, x: double, big: bigint, wide: "decimal(38,20)"}
                batch: {files: readings.csv}
            time: {column: ts}
            dimensions: [probe]
            measures: %2$s
            """;

    @BeforeAll
    void build() {
        warehouse.build(warehouse.define("name: sales_cube\n" + TABLES + """
                time: {column: ts}
                dimensions: [item, size]
                measures: [STDDEV(units), VAR_POP(price), VARIANCE(weight), "VAR_SAMP(weight) FILTER (WHERE units > 3)"]
                """), 2);
        // Each probe has the steps 0 to 6 equally often, whose variance is 4.
        warehouse.run("""
                CREATE TABLE readings AS SELECT TIMESTAMP '2024-03-01' + to_minutes(i) AS ts, probe,
                  base::DOUBLE + rise * (i % 7) AS x, 9000000000000002040 + rise * (i % 7) AS big,
                  (100000000000000000 + rise * (i % 7))::DECIMAL(38, 20) AS wide
                FROM range(7000) t(i),
                  (VALUES ('flat', 1000.1, 0), ('epoch', 1.7e9, 1), ('huge', 4e15, 1), ('small', 1, 1)) p(probe, base, rise)""");
        warehouse.run("CREATE TABLE summed AS FROM readings");
        warehouse.build(
                warehouse.define(READINGS.formatted("readings", "[VARIANCE(x), VARIANCE(big), VARIANCE(wide)]")), 2);
        warehouse.build(warehouse.define(READINGS.formatted("summed", "[AVG(x), SUM(x * x)]")), 2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT VAR_POP(units), VAR_SAMP(price), STDDEV_POP(weight), STDDEV_SAMP(size) FROM sales",
                "SELECT item, size, date_trunc('hour', ts), VAR_POP(price), STDDEV(units) FROM sales GROUP BY 1, 2, 3",
                "SELECT item, VARIANCE(weight) FILTER (WHERE units > 3), VARIANCE(price) FILTER (WHERE size = 1) FROM sales GROUP BY ROLLUP (item)",
                "SELECT VAR_POP(CASE WHEN item = 'tea' THEN units WHEN item = 'rice' THEN size END) FROM sales",
                "SELECT VAR_POP(price), STDDEV(DISTINCT size) FROM sales WHERE item = 'none'"
            })
    void oneMeasureAnswersEveryVariance(String sql) {
        agrees(sql);
    }

    @Test
    void largeCloseValuesKeepTheirDigits() {
        String sql = "SELECT VAR_POP(x), VAR_POP(big), VAR_POP(wide) FROM readings WHERE probe = ?";
        for (String probe : List.of("epoch", "huge", "small")) {
            assertThat(ask(sql, probe).rows().get(0))
                    .allSatisfy(variance -> assertThat((Double) variance).isCloseTo(4, withinPercentage(1e-10)));
        }
        assertThat(ask(sql, "flat").rows().get(0)).containsOnly(0.0);
    }

    @Test
    void aValueThatIsNotFiniteGivesNaN() {
        assertThat(
                        ask("SELECT VAR_POP(x) FROM (VALUES (1, 'inf'::double), (2, 1e0), (2, 'inf'::double)) t(k, x) GROUP BY k")
                                .rows())
                .containsExactly(List.of(Double.NaN), List.of(Double.NaN));
    }

    @Test
    void sumsOfDoublesAnswerOnlyWhereTheyHaveTheDigits() {
        String sql = "SELECT VAR_POP(x) FROM summed WHERE probe = ";
        agrees(sql + "'small'");
        for (String probe : List.of("'flat'", "'epoch'", "'huge'")) {
            fails(ErrorCode.EVALUATION, () -> ask(sql + probe), "VARIANCE(");
        }
    }

    @Test
    void aRefusalNamesTheMeasure() {
        refuses("SELECT STDDEV(wide) FROM summed", "\"VARIANCE(summed.wide)\"");
    }
}
