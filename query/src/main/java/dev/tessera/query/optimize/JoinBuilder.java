package dev.tessera.query.optimize;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Filter;
import dev.tessera.query.exec.HashJoin;
import dev.tessera.query.exec.HashJoin.Kind;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.optimize.JoinConditions.Term;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the plan for a tree of joins. Each condition is applied as early as it can be, and each column dropped after its last use. */
record JoinBuilder(JoinConditions conditions, List<Estimate> inputs) {
    PlanNode plan(JoinOrder.Tree tree, Set<Column> needed) {
        JoinOrder.Tree left = tree.left();
        JoinOrder.Tree right = tree.right();
        if (left == null || right == null) {
            return inputs.get(Long.numberOfTrailingZeros(tree.inputs())).node();
        }
        Kind kind = conditions.kind(right.inputs());
        List<Expr> ready = conditions.between(left.inputs(), right.inputs());
        List<Expr> on = kind == Kind.INNER
                ? Columns.concat(keys(left, right), ready)
                : conditions.input(right.inputs()).on();
        List<Expr> after = kind == Kind.INNER ? List.of() : ready;
        Set<Column> given = Columns.of(Columns.concat(needed, after));
        Set<Column> read = Columns.of(Columns.concat(given, on));
        HashJoin join =
                HashJoin.of(plan(left, read), plan(right, read), kind, on).building(tree.build());
        List<Column> mark = kind == Kind.MARK ? conditions.input(right.inputs()).columns() : List.of();
        return Filter.of(
                join.giving(Columns.concat(
                        join.columns().stream().filter(given::contains).toList(), mark)),
                after);
    }

    private List<Expr> keys(JoinOrder.Tree left, JoinOrder.Tree right) {
        List<Expr> keys = new ArrayList<>();
        for (List<Term> members : conditions.classes()) {
            Term one = member(members, left);
            Term other = member(members, right);
            if (one != null && other != null) {
                keys.add(Exprs.compare(Op.EQUAL, one.value(), other.value()));
            }
        }
        return keys;
    }

    /** All members within a tree are equal. A filter on the streamed one saves the most. */
    private static @Nullable Term member(List<Term> members, JoinOrder.Tree tree) {
        Term streamed = JoinConditions.member(members, tree.streamed());
        return streamed != null ? streamed : JoinConditions.member(members, tree.inputs());
    }
}
