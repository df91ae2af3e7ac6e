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
 */
record EarlyProjection(JoinGraph region, RequiredOutput goal) {
    static EarlyProjection of(JoinGraph region, RequiredOutput goal) {
        EarlyProjection projected = new EarlyProjection(region, goal);
        for (int place = 0; place < region.items().size(); place++) {
            JoinGraph.Item item = region.items().get(place);
            if (item.kind() == JoinKind.LEFT && EarlyAggregation.holdsFacts(item.plan())) {
                projected = projected.at(place);
            }
        }
        return projected;
    }

    private EarlyProjection at(int place) {
        JoinGraph.Item item = region.items().get(place);
        String prefix = item.plan().columns().get(0).name();
        Map<Expr, Column> computed = new LinkedHashMap<>();
        UnaryOperator<Expr> rule = expression -> Exprs.replace(
                expression,
                node -> item.owns(node) && Columns.carriesNulls(node)
                        ? computed.computeIfAbsent(
                                node, key -> new Column(prefix + " early" + computed.size(), key.type()))
                        : node);
        JoinGraph others = region.withoutFiltersOf(item).map(rule);
        RequiredOutput above = goal.map(rule);
        Plan input = new Plan.Filter(item.plan(), Exprs.and(region.filtersOf(item)));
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
