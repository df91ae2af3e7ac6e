package dev.tessera.query.exec;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * GROUP BY, over stored cells and plain rows alike. Most aggregates take two steps, so that each thread can fold its share
 * of the rows into tables of its own. The rows between the steps are the grouping's columns and the state of each fold.
 */
public record Aggregation(PlanNode input, Step step, Grouping grouping, Aggregates aggregates, List<Column> columns)
        implements PlanNode {
    public enum Step {
        /** From rows to states. A batch is of one grouping set and has no group twice, but another batch may have it too. */
        PARTIAL,
        /** From the batches of partial steps to results. */
        FINAL,
        /** From rows to results in one table, for what cannot be merged, such as {@code SUM(DISTINCT x)}. */
        SINGLE
    }

    public static PlanNode of(PlanNode input, Grouping grouping, Aggregates aggregates) {
        List<Column> results = grouping.columnsWith(aggregates.calls());
        if (!aggregates.divisible()) {
            return new Aggregation(input, Step.SINGLE, grouping, aggregates, results);
        }
        return new Aggregation(partial(input, grouping, aggregates), Step.FINAL, grouping, aggregates, results);
    }

    public static Aggregation partial(PlanNode input, Grouping grouping, Aggregates aggregates) {
        List<Column> states = new ArrayList<>(grouping.columns());
        aggregates
                .folds()
                .forEach(fold -> states.add(
                        new Column("state " + states.size(), fold.function().stateType(false))));
        return new Aggregation(input, Step.PARTIAL, grouping, aggregates, List.copyOf(states));
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Aggregation(inputs.get(0), step, grouping, aggregates, columns);
    }

    @Override
    public Operator open(Execution execution) {
        Operator rows = input.open(execution);
        return Operators.restrictable(groups(rows, execution), (column, filter) -> {
            // A total over several keys needs the rows of all of them.
            if (column < grouping.keys().size() && grouping.sets().stream().allMatch(set -> set.contains(column))) {
                Expr key = step == Step.FINAL
                        ? input.columns().get(column)
                        : grouping.keys().get(column);
                Operators.restrict(rows, input.columns(), key, filter);
            }
        });
    }

    private Operator groups(Operator rows, Execution execution) {
        return Operators.blocking(rows, execution, memory -> {
            HashAggregator aggregator = new HashAggregator(this, memory, execution);
            return switch (step) {
                case PARTIAL -> aggregator.partial(rows);
                case FINAL -> aggregator.merged(rows);
                case SINGLE -> aggregator.single(rows);
            };
        });
    }

    @Override
    public List<String> explain(Execution execution) {
        String keys = grouping.keys().isEmpty() ? "" : " by " + Columns.render(grouping.keys());
        String sets =
                grouping.sets().size() == 1 ? "" : " in " + grouping.sets().size() + " grouping sets";
        String part = step == Step.SINGLE ? "" : ", " + step.name().toLowerCase(Locale.ROOT) + " step";
        return explainAs("Aggregate" + keys + sets + part, execution);
    }
}
