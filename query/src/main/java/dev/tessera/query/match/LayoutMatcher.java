package dev.tessera.query.match;

import com.google.common.collect.Maps;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.query.exec.Aggregates;
import dev.tessera.query.exec.Aggregation;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.Repeat;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Grouping;
import dev.tessera.query.plan.Refusals;
import dev.tessera.query.scan.ScanSpec;
import dev.tessera.query.scan.TimeFilter;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Answers a star from one layout of its cube, exactly, or refuses and says what to add. For one match. */
final class LayoutMatcher {
    private final Star star;
    private final CubeModel model;
    private final Layout layout;
    private final Function<JoinGraph.Item, PlanNode> inputs;
    private final JoinProofs joins;
    private final Fields fields;
    private final RowFilter rowFilter;
    private final Set<Terms.Missing> missing = new LinkedHashSet<>();
    private final List<TimeFilter.Comparison> cuts = new ArrayList<>();

    /** A scan, and the operators that go on top of it. */
    record Match(ScanSpec scan, UnaryOperator<PlanNode> above) {}

    /** The operators above the joins, and the columns that they read. */
    private record Finish(
            UnaryOperator<PlanNode> operators, Collection<? extends Expr> reads, ScanSpec.@Nullable Top top) {}

    /**
     * Prepares one match.
     *
     * @param inputs the operator of each item that the cube has not joined
     * @param knownMisses see {@link JoinProofs}
     */
    LayoutMatcher(
            Star star, Layout layout, Function<JoinGraph.Item, PlanNode> inputs, Map<String, String> knownMisses) {
        this.star = star;
        this.model = star.cube().model();
        this.layout = layout;
        this.inputs = inputs;
        this.joins = new JoinProofs(star, knownMisses);
        this.fields = new Fields(star, layout, joins);
        this.rowFilter = new RowFilter(star, layout, joins);
    }

    /** The binder fills in the parameters, for a match that holds only for their values; or it changes nothing. */
    Match match(UnaryOperator<Expr> binder) {
        JoinGraph region = star.rest().withoutFilters().map(binder);
        List<Expr> conditions = conditions(region.conditions());
        JoinGraph joined = new JoinGraph(region.items(), List.of()).map(this::shared);
        RequiredOutput goal = star.goal().map(binder);
        Finish finish =
                goal instanceof RequiredOutput.Groups groups ? groups(groups) : rows((RequiredOutput.Rows) goal);
        if (!missing.isEmpty()) {
            throw RefusalMessages.refusal(star, layout, fields, missing);
        }
        conditions.addAll(rowFilter.inScan());
        List<ScanSpec.DimensionFilter> filters = takeDimensionFilters(conditions);
        JoinGraph rest = new JoinGraph(joined.items(), conditions);
        JoinChain chain = new JoinChain(fields.dimensions().keySet(), rest, inputs);
        Set<Column> read =
                Columns.of(Columns.concat(finish.reads(), Columns.concat(rest.allConditions(), rowFilter.afterScan())));
        return new Match(
                scan(read, filters, chain.isEmpty() && rowFilter.afterScan().isEmpty() ? finish.top() : null),
                scan -> finish.operators().apply(chain.over(rowFilter.over(scan))));
    }

    /** The conditions that are left to apply, on the layout's columns. Those that cut time go to {@link #cuts}. */
    private List<Expr> conditions(List<Expr> given) {
        List<Expr> conditions = new ArrayList<>();
        List<Expr> applied =
                star.relation().flat() || model.where() == null ? List.of() : Exprs.conjuncts(model.where());
        if (!star.relation().flat()) {
            List<Expr> facts =
                    given.stream().filter(star::covers).map(star::meaning).toList();
            for (Expr condition : applied) {
                if (!Implication.holds(facts, condition)) {
                    throw Refusals.of("Cube " + model.name() + " has only the rows where " + ExprSql.render(condition)
                            + ". Add that condition to the query, or query " + model.name() + " as a table.");
                }
            }
            conditions.addAll(joins.reconcile(facts, fields));
        }
        for (Expr condition : given) {
            if (!applied.isEmpty() && Implication.holds(applied, star.meaning(condition))) {
                continue;
            }
            List<TimeFilter.Comparison> own = fields.time().cuts(condition);
            cuts.addAll(own);
            if (own.isEmpty() || own.get(0).kind() == TimeFilter.Kind.STORED) {
                conditions.addAll(Exprs.conjuncts(shared(condition)));
            }
        }
        return conditions;
    }

    private Finish rows(RequiredOutput.Rows goal) {
        RequiredOutput.Rows own = goal.map(this::shared);
        Column weight = fields.weight().orElseThrow();
        return new Finish(
                cells -> own.over(new Repeat(cells, weight)),
                Columns.concat(own.expressions(), List.of(weight)),
                own.top());
    }

    private Finish groups(RequiredOutput.Groups goal) {
        Folding folding = new Folding(goal.calls(), fields);
        if (!folding.missing().isEmpty()
                && goal.expressions().stream()
                        .allMatch(value -> fields.missing(value).isEmpty())) {
            // Weights were not enough, but the rows themselves can be had.
            RequiredOutput.Groups own = goal.map(this::shared);
            Aggregation aggregation = new Aggregation(own.grouping(), Folding.ofRows(own.calls()));
            Column weight = fields.weight().orElseThrow();
            return new Finish(
                    cells -> aggregation.over(new Repeat(cells, weight)),
                    Columns.concat(own.expressions(), List.of(weight)),
                    null);
        }
        Grouping grouping = goal.grouping()
                .withKeys(goal.grouping().keys().stream().map(this::shared).toList());
        missing.addAll(folding.missing());
        Aggregates aggregates = folding.aggregates();
        return new Finish(
                new Aggregation(grouping, aggregates)::over,
                Columns.concat(grouping.keys(), aggregates.inputs()),
                null);
    }

    /** Takes the conditions that read one dimension out of the list, and joins those of each. */
    private List<ScanSpec.DimensionFilter> takeDimensionFilters(List<Expr> conditions) {
        List<ScanSpec.DimensionFilter> filters = new ArrayList<>();
        fields.dimensions().forEach((column, dimension) -> {
            List<Expr> own = conditions.stream()
                    .filter(condition ->
                            condition.columns().equals(Set.of(column)) && rowFilter.allowsInScan(condition, dimension))
                    .toList();
            if (!own.isEmpty()) {
                conditions.removeAll(own);
                filters.add(new ScanSpec.DimensionFilter(dimension, column, Exprs.and(own)));
            }
        });
        return filters;
    }

    private ScanSpec scan(Set<Column> read, List<ScanSpec.DimensionFilter> filters, ScanSpec.@Nullable Top top) {
        Map<Column, Dimension> dimensions = Maps.filterKeys(fields.dimensions(), read::contains);
        Map<Column, Measure> measures = Maps.filterKeys(fields.measures(), read::contains);
        ScanSpec.DimensionFilter days = filters.stream()
                .filter(filter -> filter.dimension().kind() == Dimension.Kind.DAY)
                .findFirst()
                .orElse(null);
        return new ScanSpec(
                star.cube(),
                layout.role(),
                List.copyOf(dimensions.values()),
                List.copyOf(measures.values()),
                Columns.concat(dimensions.keySet(), measures.keySet()),
                filters,
                new TimeFilter(cuts, Columns.concat(fields.nestedCuts(), rowFilter.nestedCuts()), days),
                joins.assumed(),
                top);
    }

    private Expr shared(Expr expression) {
        return fields.shared(expression).orElseGet(() -> {
            missing.add(Terms.Missing.dimension(expression));
            return expression;
        });
    }
}
