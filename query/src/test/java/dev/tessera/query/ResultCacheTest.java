package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.query.api.QueryRequest;
import dev.tessera.query.api.Restrictions;
import dev.tessera.query.api.SourceMode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultCacheTest extends EngineFixture {
    private static final String PLAIN = "time: {column: ts}\ndimensions: [item]\nmeasures: [SUM(units)]\n";

    @Test
    void aResultIsKeptUntilItsCubeChanges() {
        String cube = define("kept", "kept");
        String unrelated = define("unrelated", "unrelated");
        warehouse.build(cube, Origin.BATCH, 1, "sale_id % 2 = 0");
        warehouse.build(cube, Origin.STREAM, 1, "sale_id = 1");
        String sql = "SELECT item, SUM(units) FROM kept GROUP BY 1 ORDER BY 1";

        Answer first = cached(sql);
        warehouse.build(unrelated, 1);

        Answer again = cached(sql);
        assertThat(again.stats().cached()).isTrue();
        assertThat(again.stats().rowsScanned()).isZero();
        assertThat(again.rows()).isEqualTo(first.rows());
        assertThat(again.warnings()).isNotEmpty().isEqualTo(first.warnings());
        assertThat(ask(sql).stats().cached()).isFalse();

        warehouse.build(cube, 1);
        assertThat(cached(sql).rows()).isEqualTo(agrees(sql).rows()).isNotEqualTo(first.rows());
    }

    @Test
    void aWarningOfOldDataComesAndGoesWithTheStreamsCondition() {
        warehouse.run("CREATE VIEW halted AS FROM sales");
        String cube = warehouse.define("name: halted_cube\n"
                + TABLES.replace("  sales:", "  halted:")
                        .replace("batch: {files: sales.csv}", "stream: {kafka: '127.0.0.1:9092', topic: sales}")
                + PLAIN);
        warehouse.build(cube, Origin.BATCH, 1, "ts < '2024-03-03'");
        warehouse.build(cube, Origin.STREAM, 1, "ts >= '2024-03-03'");
        String sql = "SELECT COUNT(*) FROM halted";
        assertThat(cached(sql).warnings()).isEmpty();

        for (StreamState state : List.of(StreamState.STALLED, StreamState.STOPPED, StreamState.FAILED)) {
            warehouse.stream = new StreamCondition(state, "The reason");
            Answer first = cached(sql);
            assertThat(first.warnings())
                    .singleElement()
                    .asString()
                    .contains("halted_cube may be old", state.toString(), "The reason");
            Answer again = cached(sql);
            assertThat(again.stats().cached()).isTrue();
            assertThat(again.warnings()).isEqualTo(first.warnings());
        }
        assertThat(cached(sql + " WHERE ts < '2024-03-03'").warnings()).isEmpty();
        assertThat(cached(sql + " WHERE ts >= '2030-01-01'").warnings()).hasSize(1);
        assertThat(cached(sql + " WHERE EXTRACT(DOW FROM ts) = 1").warnings()).hasSize(1);
        assertThat(cached(sql, new Restrictions(Map.of("halted_cube", "item = 'tea'"), 9))
                        .warnings())
                .containsExactly("The data of cube halted_cube may be old: its stream has failed.");

        warehouse.stream = StreamCondition.RUNNING;
        assertThat(cached(sql).warnings()).isEmpty();
    }

    @Test
    void aCubeThatWasPassedOverCountsToo() {
        warehouse.build(define("chosen", "twins"), Origin.BATCH, 1, "ts < '2024-03-03'");
        String empty = define("passed_over", "twins");
        String sql = "SELECT SUM(units) FROM twins";
        Answer first = cached(sql);

        warehouse.build(empty, 1);
        assertThat(cached(sql).rows()).isEqualTo(agrees(sql).rows()).isNotEqualTo(first.rows());
    }

    @Test
    void valuesAndRowFiltersKeepResultsApartAndCapsStillHold() {
        warehouse.build(define("apart", "apart"), 1);
        for (int round = 0; round < 2; round++) {
            for (String item : List.of("tea", "Tea")) {
                String sql = "SELECT COUNT(*) FROM apart WHERE item = '" + item + "'";
                Restrictions filtered = new Restrictions(Map.of("apart_cube", "item = '" + item + "'"), 9);
                assertThat(cached(sql).rows())
                        .isEqualTo(
                                cached("SELECT COUNT(*) FROM apart", filtered).rows())
                        .isEqualTo(agrees(sql).rows());
            }
        }
        cached("SELECT item FROM apart GROUP BY 1");
        fails(
                ErrorCode.LIMIT_EXCEEDED,
                () -> cached("SELECT item FROM apart GROUP BY 1", new Restrictions(Map.of(), 2)),
                "2 rows");
    }

    @Test
    void aPageOrAResultThatDependsOnTheTimeIsNotKept() {
        warehouse.build(define("partial", "partial"), 1);
        String all = "SELECT item FROM partial GROUP BY 1";
        QueryResult page = engine.execute(new QueryRequest(all, List.of(), "default", true));
        page.page(0, 1);
        assertThat(read(page).rows()).hasSize(1);
        assertThat(cached(all).rows()).hasSize(7);

        for (String sql : List.of("SELECT now()", "SELECT COUNT(*) FROM partial WHERE ts >= current_date")) {
            cached(sql);
            assertThat(cached(sql).stats().cached()).as(sql).isFalse();
        }
    }

    private String define(String cube, String table) {
        warehouse.run("CREATE VIEW IF NOT EXISTS " + table + " AS FROM sales");
        return warehouse.define("name: " + cube + "_cube\n" + TABLES.replace("  sales:", "  " + table + ":") + PLAIN);
    }

    @Test
    void aResultFromTheSourceIsKeptUntilThatChanges() {
        warehouse.run("CREATE TABLE raw AS FROM sales");
        warehouse.build(define("raw", "raw"), 1);
        String sql = "SELECT MAX(buyer) FROM raw";
        assertThat(cached(sql).stats().sourceBytes()).isPositive();
        assertThat(cached(sql).stats().cached()).isTrue();
        fails(
                ErrorCode.REFUSED,
                () -> engine.execute(new QueryRequest(sql, List.of(), "default", true, SourceMode.OFF)),
                "buyer");
        fails(ErrorCode.REFUSED, () -> cached(sql, new Restrictions(Map.of(), 9, false)), "--source");

        warehouse.run("UPDATE raw SET buyer = 'z' WHERE sale_id = 1");
        assertThat(cached(sql).rows()).containsExactly(List.of("z"));
    }

    private Answer cached(String sql) {
        return cached(sql, Restrictions.NONE);
    }

    private Answer cached(String sql, Restrictions restrictions) {
        return read(engine.execute(new QueryRequest(sql, List.of(), "default", true), restrictions));
    }
}
