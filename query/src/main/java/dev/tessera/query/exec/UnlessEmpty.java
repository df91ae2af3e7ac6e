package dev.tessera.query.exec;

import dev.tessera.core.model.Expr;
import java.util.List;
import java.util.function.Predicate;

/**
 * Reads nothing if the statement's constants rule every row out. Tools ask for a table's columns with
 * {@code WHERE 1 = 0} or {@code LIMIT 0}, and that has an answer even if no cube stores those columns.
 *
 * @param empty the same result over no rows
 */
public record UnlessEmpty(Predicate<Execution> isEmpty, PlanNode usual, PlanNode empty) implements PlanNode {
    @Override
    public List<Expr.Column> columns() {
        return usual.columns();
    }

    @Override
    public Operator open(Execution execution) {
        return (isEmpty.test(execution) ? empty : usual).open(execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        return (isEmpty.test(execution) ? empty : usual).explain(execution);
    }
}
