package dev.tessera.query.match;

import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.RowFilterNode;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Relation;
import dev.tessera.query.plan.TimeFilter;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A user's row filter on one layout. Every match of a cube goes through here.
 *
 * <p>Hidden rows must not be felt through errors either: {@code CAST(buyer AS INT) = 1} would quote a hidden buyer. A
 * scan tries its conditions on whole dictionaries, so under a filter it gets only those that cannot fail. What is left of
 * the filter comes directly after the scan, and only then the rest of the query. Under the filter {@code item = 'tea'
 * AND lower(city) = 'oslo'}:
 *
 * <pre>
 * before: FROM sales WHERE size = 1 AND CAST(buyer AS INT) = 1
 * after:  FROM ((the cells where size = 1 AND item = 'tea') WHERE lower(city) = 'oslo') WHERE CAST(buyer AS INT) = 1
 * </pre>
 */
final class RowFilter {
    private final boolean hidesRows;
    private final Fields fields;
    private final @Nullable String unmet;
    private final List<Expr> inScan = new ArrayList<>();
    private final List<Expr> afterScan = new ArrayList<>();

    RowFilter(Star star, Layout layout, JoinProofs joins) {
        Relation.Cube cube = star.cube();
        this.hidesRows = cube.hidesRows();
        this.fields = new Fields(star.inCubeTerms(cube.rowFilter().columns()), layout, joins);
        Optional<Expr> condition = hidesRows ? fields.shared(cube.rowFilter()) : Optional.empty();
        condition.ifPresent(
                whole -> Exprs.conjuncts(whole).forEach(term -> (suitsScan(term) ? inScan : afterScan).add(term)));
        this.unmet = hidesRows && condition.isEmpty()
                ? "The row filter reads " + Columns.render(fields.missing(cube.rowFilter())) + ", which cube "
                        + cube.model().name() + " needs in `"
                        + (layout.role() == Layout.Role.DETAIL ? "detail.columns" : "dimensions") + "`."
                : null;
    }

    /** If the layout lacks what the filter reads, the reason why it must not be read at all. */
    @Nullable
    String unmet() {
        return unmet;
    }

    /** Each of these {@link #suitsScan}. */
    List<Expr> inScan() {
        return inScan;
    }

    List<Expr> afterScan() {
        return afterScan;
    }

    List<TimeFilter.Comparison> nestedComparisons() {
        return fields.nestedComparisons();
    }

    /** Whether a condition may be tried on every value of a dimension. */
    boolean allowsInScan(Expr condition, Dimension dimension) {
        // Which days a cube covers is no secret, and a condition on them rules out whole periods.
        return !hidesRows || dimension.kind() == Dimension.Kind.DAY || suitsScan(condition);
    }

    PlanNode over(PlanNode scan) {
        return afterScan.isEmpty() ? scan : new RowFilterNode(scan, Exprs.and(afterScan));
    }

    /** A comparison of one dimension with constants, which cannot fail. */
    static boolean suitsScan(Expr condition) {
        return condition instanceof Expr.Call call
                && (Op.COMPARISONS.contains(call.function()) || call.function().equals(Op.IN))
                && call.arguments().get(0) instanceof Column
                && call.arguments().stream()
                        .skip(1)
                        .allMatch(value -> value instanceof Expr.Literal || value instanceof Expr.Parameter);
    }
}
