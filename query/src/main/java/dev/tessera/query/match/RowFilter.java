package dev.tessera.query.match;

import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Filter;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.Operators;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Refusals;
import dev.tessera.query.plan.Relation;
import dev.tessera.query.scan.TimeFilter;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.List;

/**
 * A user's row filter on one layout. Every match of a cube goes through here.
 *
 * <p>Hidden rows must not be felt through errors either: {@code CAST(buyer AS INT) = 1} would quote a hidden buyer. A
 * scan tries its conditions on whole dictionaries, so under a filter it gets only those that cannot fail. What is left of
 * the filter comes directly after the scan, and only then the rest of the query.
 */
final class RowFilter {
    private final boolean hidesRows;
    private final Fields fields;
    private final List<Expr> inScan = new ArrayList<>();
    private final List<Expr> afterScan = new ArrayList<>();

    /** Refuses if the layout lacks what the filter reads. */
    RowFilter(Star star, Layout layout, JoinProofs joins) {
        Relation.Cube cube = star.cube();
        this.hidesRows = cube.hidesRows();
        this.fields = new Fields(star.inCubeTerms(cube.rowFilter().columns()), layout, joins);
        if (hidesRows) {
            Expr condition = fields.shared(cube.rowFilter())
                    .orElseThrow(
                            () -> Refusals.of("The row filter reads " + Columns.render(fields.missing(cube.rowFilter()))
                                    + ", which cube " + cube.model().name() + " needs in `"
                                    + (layout.role() == Layout.Role.DETAIL ? "detail.columns" : "dimensions") + "`."));
            Exprs.conjuncts(condition).forEach(term -> (suitsScan(term) ? inScan : afterScan).add(term));
        }
    }

    /** Each of these {@link #suitsScan}. */
    List<Expr> inScan() {
        return inScan;
    }

    List<Expr> afterScan() {
        return afterScan;
    }

    List<TimeFilter.Comparison> nestedCuts() {
        return fields.nestedCuts();
    }

    /** Whether a condition may be tried on every value of a dimension. */
    boolean allowsInScan(Expr condition, Dimension dimension) {
        // Which days a cube covers is no secret, and a condition on them rules out whole periods.
        return !hidesRows || dimension.kind() == Dimension.Kind.DAY || suitsScan(condition);
    }

    PlanNode over(PlanNode scan) {
        return afterScan.isEmpty() ? scan : new Barrier(scan, Exprs.and(afterScan));
    }

    /** A comparison of one dimension with constants, which cannot fail. */
    private static boolean suitsScan(Expr condition) {
        return condition instanceof Expr.Call call
                && (Op.COMPARISONS.contains(call.function()) || call.function().equals(Op.IN))
                && call.arguments().get(0) instanceof Column
                && call.arguments().stream()
                        .skip(1)
                        .allMatch(value -> value instanceof Expr.Literal || value instanceof Expr.Parameter);
    }

    /** A {@link Filter} whose own failures quote no value. */
    private record Barrier(PlanNode scan, Expr condition) implements PlanNode {
        @Override
        public List<Column> columns() {
            return scan.columns();
        }

        @Override
        public Operator open(Execution execution) {
            return Operators.map(scan.open(execution), () -> {
                Evaluator evaluator = execution.compile(condition, columns());
                return batch -> {
                    try {
                        return Filter.apply(evaluator, batch);
                    } catch (TesseraException e) {
                        throw new TesseraException(
                                e.code(), "The row filter fails on some row; an admin has to correct it", e);
                    }
                };
            });
        }

        @Override
        public List<String> explain(Execution execution) {
            return PlanNode.tree(execution, "Row filter " + ExprSql.render(execution.bind(condition)), List.of(scan));
        }
    }
}
