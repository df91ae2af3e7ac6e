package dev.tessera.query.match;

import dev.tessera.core.model.Expr;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Rejections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads nothing if the statement's constants rule every row out. Tools ask for a table's columns this way, and that has an
 * answer even if no cube stores those columns.
 *
 * <pre>
 * before: SELECT item, buyer FROM sales WHERE 1 = 0
 * after:  SELECT item, buyer FROM (no rows)
 * </pre>
 *
 * @param condition reads no column
 * @param empty the same result over no rows
 */
record UnlessEmpty(Expr condition, PlanNode usual, PlanNode empty) implements Choice {
    @Override
    public List<Expr.Column> columns() {
        return usual.columns();
    }

    @Override
    public @Nullable PlanNode choose(PlanChooser chooser, Rejections rejections) {
        return Objects.equals(chooser.execution().constant(condition), true)
                ? chooser.finish(usual, null, rejections)
                : empty;
    }
}
