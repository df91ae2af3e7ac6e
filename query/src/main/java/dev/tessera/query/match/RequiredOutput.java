package dev.tessera.query.match;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Aggregation;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.ProjectNode;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Grouping;
import dev.tessera.query.plan.ScanSpec;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a query makes of a join graph's rows: {@link Rows} for {@code SELECT item, units * 2 FROM …}, and {@link Groups} for
 * {@code SELECT item, SUM(units) FROM … GROUP BY item}.
 */
sealed interface RequiredOutput {
    List<Column> columns();

    List<Expr> expressions();

    RequiredOutput map(UnaryOperator<Expr> rule);

    /** Over rows that each stand for themselves. */
    PlanNode over(PlanNode rows);

    /** Some expressions of each row. With a {@code top}, whose keys are expressions too, later rows may be left out. */
    record Rows(List<Expr> expressions, List<Column> columns, ScanSpec.@Nullable Top top) implements RequiredOutput {
        @Override
        public Rows map(UnaryOperator<Expr> rule) {
            return new Rows(
                    expressions.stream().map(rule).toList(),
                    columns,
                    top == null
                            ? null
                            : new ScanSpec.Top(
                                    top.keys().stream()
                                            .map(key -> key.on(rule.apply(key.value())))
                                            .toList(),
                                    top.page()));
        }

        @Override
        public PlanNode over(PlanNode rows) {
            return new ProjectNode(rows, expressions, columns);
        }
    }

    record Groups(Grouping grouping, List<AggregateCall> calls) implements RequiredOutput {
        @Override
        public List<Column> columns() {
            return grouping.columnsWith(calls);
        }

        @Override
        public List<Expr> expressions() {
            return Columns.concat(
                    grouping.keys(),
                    calls.stream().flatMap(call -> call.expressions().stream()).toList());
        }

        @Override
        public Groups map(UnaryOperator<Expr> rule) {
            return new Groups(
                    grouping.withKeys(grouping.keys().stream().map(rule).toList()),
                    calls.stream().map(call -> call.map(rule)).toList());
        }

        @Override
        public PlanNode over(PlanNode rows) {
            return Aggregation.of(rows, grouping, Folding.ofRows(calls));
        }
    }
}
