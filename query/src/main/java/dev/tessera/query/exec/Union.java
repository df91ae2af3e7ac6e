package dev.tessera.query.exec;

import dev.tessera.core.model.Expr.Column;
import java.util.List;

/** The rows of each input in turn. */
public record Union(List<PlanNode> inputs, List<Column> columns) implements PlanNode {
    @Override
    public Operator open(Execution execution) {
        return Operators.concat(
                inputs.stream().map(input -> input.open(execution)).toList());
    }

    @Override
    public List<String> explain(Execution execution) {
        return PlanNode.tree(execution, "Union", inputs);
    }
}
