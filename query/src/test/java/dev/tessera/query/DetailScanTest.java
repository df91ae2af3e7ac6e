package dev.tessera.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.ColumnBatch;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Detail rows with large dictionaries, none of which repeats. */
class DetailScanTest extends EngineFixture {
    private static final int ROWS = 140_000;

    @BeforeAll
    void buildCubes() {
        warehouse.run("""
                CREATE TABLE items AS SELECT i AS id, 'note ' || pick(i, 1, 9000) AS note,
                  CASE WHEN i %% 999 > 0 THEN (i * 7919 %% 140009) * CASE WHEN i %% 500 = 0 THEN -99999 ELSE 3 END END AS amount
                FROM range(%d) t(i)""".formatted(ROWS));
        warehouse.run(
                "CREATE TABLE picks AS FROM (VALUES (7::BIGINT, 23757::BIGINT), (7, 23757), (139000, 3), (NULL, NULL)) t(id, amount)");
        define("items", "id: bigint, note: string, amount: bigint", "id, note, amount");
        define("picks", "id: bigint, amount: bigint", "id, amount");
    }

    @Test
    void largeDictionariesGiveTheirValues() {
        agrees("SELECT SUM(amount), COUNT(amount), MIN(amount), SUM(id * (amount % 11)) FROM items");
        for (String pattern : List.of("%12%", "%34%", "%12%")) {
            agrees(
                    "SELECT COUNT(*), SUM(id) FROM items WHERE note LIKE ?",
                    "SELECT COUNT(*), SUM(id) FROM items WHERE note LIKE '" + pattern + "'",
                    pattern);
        }
    }

    @Test
    void aJoinsKeysSkipBlocks() {
        assertThat(agrees("SELECT i.note FROM items i JOIN picks p ON i.id = p.id WHERE p.amount > 0")
                        .stats()
                        .rowsScanned())
                .isLessThan(3 * ColumnBatch.TARGET_SIZE);
        agrees("SELECT i.id FROM items i JOIN picks p ON i.amount = p.amount");
        agrees(
                "SELECT COUNT(*), SUM(a.id) FROM items a JOIN items b ON a.amount = b.id WHERE a.note < 'note 2' AND b.note > 'note 8'");
    }

    @Test
    void onlyRowsThatRepeatHaveACount() {
        assertThat(ask("EXPLAIN SELECT note FROM items").rows().toString()).doesNotContain("Repeat", "COUNT(*)");
        assertThat(ask("EXPLAIN SELECT id FROM picks").rows().toString()).contains("Repeat");
        agrees("SELECT id FROM items ORDER BY id DESC LIMIT 5000");
        agrees("SELECT COUNT(*) FROM (SELECT 1 FROM items LIMIT 5000)");
    }

    private void define(String table, String columns, String names) {
        warehouse.build(warehouse.define("""
                name: %1$s_rows
                tables:
                  %1$s: {columns: {%2$s}, batch: {files: %1$s.csv}}
                detail: {columns: [%3$s], order: [id]}
                """.formatted(table, columns, names)), 1);
    }
}
