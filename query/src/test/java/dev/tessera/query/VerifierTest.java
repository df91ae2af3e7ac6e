package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.query.verify.Verification;
import dev.tessera.query.verify.Verifier;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifierTest extends EngineFixture {
    private static final String FIELDS = """
            from: %s f LEFT JOIN shops s ON f.shop_id = s.id
            where: units <> 3
            dimensions: [item, size, "price >= 100 AS big"]
            derived: [s.city]
            measures: [AVG(units), SUM(weight), MAX(price), COUNT(DISTINCT buyer), VARIANCE(weight), APPROX_PERCENTILE(price), "MAX_BY(price, ts)"]
            detail: {columns: [sale_id, item]}
            """;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a | item = 'other'      | COUNT(*)",
                "b | buyer = 'other'     | COUNT(DISTINCT",
                "c | weight = weight + 1 | SUM(",
                "d | sale_id = -1        | COUNT(*)"
            })
    void oneChangedValueIsFound(String name, String change, String measure) {
        CubeState cube = build("audited_" + name, "time: {column: ts}\n");
        assertThat(verify(cube, TimeRange.ALL)).isEqualTo(new Verification(6, List.of(), List.of(), null));

        warehouse.run(
                "UPDATE audited_%1$s SET %2$s WHERE sale_id = (SELECT MIN(sale_id) FROM audited_%1$s WHERE ts >= '2024-03-02' AND units > 3 AND weight > 0 AND buyer IS %3$s)"
                        .formatted(name, change, name.equals("b") ? "NULL" : "NOT NULL"));
        assertThat(verify(cube, TimeRange.ALL).differences()).singleElement().satisfies(difference -> {
            assertThat(difference.storedRows()).isEqualTo(difference.sourceRows());
            assertThat(difference.measures().get(0)).startsWith(measure);
        });
        assertThat(verify(
                                cube,
                                cube.timeline()
                                        .visible()
                                        .get(0)
                                        .portions()
                                        .get(0)
                                        .period())
                        .differences())
                .isEmpty();
    }

    @Test
    void aCubeWithoutTimeIsOnePeriod() {
        CubeState cube = build("timeless", "");
        assertThat(verify(cube, TimeRange.ALL)).isEqualTo(new Verification(1, List.of(), List.of(), null));
        warehouse.run("DELETE FROM timeless");
        assertThat(verify(cube, TimeRange.ALL).differences()).singleElement().satisfies(difference -> {
            assertThat(difference.period()).isEqualTo("all time");
            assertThat(difference.sourceRows()).isZero();
        });
    }

    private CubeState build(String table, String time) {
        warehouse.run("CREATE TABLE " + table + " AS FROM sales");
        String tables =
                TABLES.replace("  sales:", "  " + table + ":") + LOOKUPS.substring(0, LOOKUPS.indexOf("  countries:"));
        String cube = warehouse.define("name: " + table + "_cube\n" + tables + time + FIELDS.formatted(table));
        warehouse.build(cube, 2);
        return warehouse.cube(cube);
    }

    private Verification verify(CubeState cube, TimeRange range) {
        return new Verifier(engine, warehouse, warehouse::cube).verify(cube, range);
    }
}
