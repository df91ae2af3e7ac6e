package dev.tessera.query.exec;

import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import java.util.List;

/** Gives its input's rows, and records for EXPLAIN why other cubes were not chosen for them. */
public record PassedOver(PlanNode input, List<String> reasons) implements PlanNode {
    @Override
    public List<Column> columns() {
        return input.columns();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new PassedOver(inputs.get(0), reasons);
    }

    @Override
    public Operator open(Execution execution) {
        return input.open(execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        return Columns.concat(
                input.explain(execution),
                reasons.stream().map(reason -> "Passed over: " + reason).toList());
    }
}
