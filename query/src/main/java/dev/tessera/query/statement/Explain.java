package dev.tessera.query.statement;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Constants;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.sql.expr.Exprs;
import java.util.List;

/** Gives a row for each line that describes how a query would run now. */
record Explain(PlanNode query) implements PlanNode {
    static final Column LINE = new Column("plan", DataType.STRING);

    @Override
    public List<Column> columns() {
        return List.of(LINE);
    }

    @Override
    public Operator open(Execution execution) {
        List<List<Expr>> rows = explain(execution).stream()
                .map(line -> List.<Expr>of(Exprs.literal(line)))
                .toList();
        return new Constants(rows, columns()).open(execution);
    }

    @Override
    public List<String> explain(Execution execution) {
        return query.explain(execution);
    }
}
