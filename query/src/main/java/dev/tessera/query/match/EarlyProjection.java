package dev.tessera.query.match;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.JoinKind;
import dev.tessera.query.plan.Plan;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Computes expressions of a fact table before an outer join in which it is optional, not after. The cube may keep an
 * expression, such as the day of the time, without the column that it reads.
 *
 * <pre>
 * before: SELECT name, date_trunc('day', ts) FROM shops LEFT JOIN sales ON shop_id = id
 * after:  SELECT name, early
 *         FROM shops LEFT JOIN (SELECT shop_id, date_trunc('day', ts) AS early FROM sales) ON shop_id = id
 * </pre>
 *
 * <p>Only what is NULL for NULL moves: {@code COALESCE(units, 0)} must be 0 for a shop with no sales.
 */
record EarlyProjection(JoinGraph graph, RequiredOutput output) {
    static EarlyProjection of(JoinGraph graph, RequiredOutput output) {
        EarlyProjection projected = new EarlyProjection(graph, output);
        for (int place = 0; place < graph.items().size(); place++) {
            JoinGraph.Item item = graph.items().get(place);
            if (item.kind() == JoinKind.LEFT && EarlyAggregation.holdsFacts(item.plan())) {
                projected = projected.at(place);
            }
        }
        return projected;
    }

    private EarlyProjection at(int place) {
        JoinGraph.Item item = graph.items().get(place);
        String prefix = item.plan().columns().get(0).name();
        Map<Expr, Column> computed = new LinkedHashMap<>();
        UnaryOperator<Expr> rule = expression -> Exprs.replace(
                expression,
                node -> item.owns(node) && Columns.carriesNulls(node)
                        ? computed.computeIfAbsent(
                                node, key -> new Column(prefix + " early" + computed.size(), key.type()))
                        : node);
        JoinGraph others = graph.withoutFiltersOf(item).map(rule);
        RequiredOutput above = output.map(rule);
        Plan input = new Plan.Filter(item.plan(), Exprs.and(graph.filtersOf(item)));
        List<JoinGraph.Item> items = new ArrayList<>(others.items());
        items.set(
                place,
                new JoinGraph.Item(
                        new Plan.Project(input, List.copyOf(computed.keySet()), List.copyOf(computed.values())),
                        item.kind(),
                        items.get(place).on()));
        return new EarlyProjection(new JoinGraph(items, others.conditions()), above);
    }
}
