package dev.tessera.query;

import dev.tessera.core.model.Declarations;
import dev.tessera.core.timeline.Origin;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views give DuckDB's answers, from cubes alone and from sources alone. */
class ViewTest extends EngineFixture {
    @BeforeAll
    void declare() {
        warehouse.build(
                warehouse.define("name: sales_cube\n" + TABLES
                        + "time: {column: ts}\ndimensions: [item, size]\nmeasures: [SUM(units)]\n"),
                Origin.BATCH,
                2,
                "TRUE");
        List<Declarations.View> views = List.of(
                new Declarations.View("small", "SELECT *, 1 AS one FROM sales WHERE size < 2"),
                new Declarations.View("by_item", "SELECT item, SUM(units) AS total, 'x' AS tag FROM small GROUP BY 1"),
                new Declarations.View(
                        "best", "SELECT item, total FROM by_item ORDER BY total DESC NULLS LAST, item LIMIT 2"),
                new Declarations.View(
                        "ranked", "SELECT item, RANK() OVER (ORDER BY total NULLS LAST) AS place FROM by_item"),
                new Declarations.View(
                        "beaten",
                        "SELECT item FROM by_item a WHERE EXISTS (SELECT 1 FROM by_item b WHERE b.total > a.total)"));
        views.forEach(view -> warehouse.run("CREATE VIEW " + view.name() + " AS " + view.sql()));
        warehouse.declare(Declarations.NONE.with(new Declarations(List.of(), views)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT size, SUM(units), COUNT(*) FROM small GROUP BY 1",
                "SELECT * FROM best WHERE item <> 'tea'",
                "SELECT * FROM ranked WHERE item = 'tea'",
                "SELECT a.item, b.tag, b.total FROM by_item a LEFT JOIN by_item b ON a.item = b.item AND b.item = 'tea'",
                "SELECT item FROM by_item a WHERE NOT EXISTS (SELECT 1 FROM beaten b WHERE b.item = a.item)",
                "SELECT item, (SELECT COUNT(*) FROM beaten b WHERE b.item < a.item) FROM by_item a",
                "SELECT item FROM best UNION ALL SELECT item FROM best"
            })
    void aViewMeansItsQuery(String sql) {
        agrees(sql);
    }
}
