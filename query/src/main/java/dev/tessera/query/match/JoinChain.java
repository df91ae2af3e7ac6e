package dev.tessera.query.match;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Filter;
import dev.tessera.query.exec.HashJoin;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.JoinKind;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Joins the items of a region to a first input, one by one, and applies each condition as soon as its columns are there. */
final class JoinChain {
    private final List<UnaryOperator<PlanNode>> steps = new ArrayList<>();
    private final Set<Column> available;
    private final List<Expr> conditions;

    /** Each item's operator has its {@linkplain JoinGraph#filtersOf filters} applied, and the region lists them no more. */
    JoinChain(Collection<Column> firstColumns, JoinGraph rest, Function<JoinGraph.Item, PlanNode> operators) {
        this.available = new HashSet<>(firstColumns);
        this.conditions = new ArrayList<>(rest.conditions());
        filter();
        List<JoinGraph.Item> pending = new ArrayList<>(rest.items());
        while (!pending.isEmpty()) {
            JoinGraph.Item item = pending.stream()
                    .filter(this::connected)
                    .findFirst()
                    .or(() -> pending.stream()
                            .filter(other -> other.kind() == JoinKind.INNER)
                            .findFirst())
                    .orElseThrow();
            pending.remove(item);
            available.addAll(item.plan().columns());
            steps.add(HashJoin.with(
                    operators.apply(item), item.kind(), item.kind() == JoinKind.INNER ? takeReady() : item.on()));
            filter();
        }
    }

    PlanNode over(PlanNode first) {
        PlanNode joined = first;
        for (UnaryOperator<PlanNode> step : steps) {
            joined = step.apply(joined);
        }
        return joined;
    }

    boolean isEmpty() {
        return steps.isEmpty();
    }

    /** Whether an item can be joined now, and for an inner one, whether that avoids a cross product. */
    private boolean connected(JoinGraph.Item item) {
        Predicate<Expr> ready = condition -> condition.columns().stream()
                .allMatch(column ->
                        available.contains(column) || item.plan().columns().contains(column));
        return item.kind() == JoinKind.INNER
                ? conditions.stream().anyMatch(ready)
                : item.on().stream().allMatch(ready);
    }

    private void filter() {
        List<Expr> ready = takeReady();
        if (!ready.isEmpty()) {
            Expr condition = Exprs.and(ready);
            steps.add(input -> new Filter(input, condition));
        }
    }

    private List<Expr> takeReady() {
        List<Expr> ready = conditions.stream()
                .filter(condition -> available.containsAll(condition.columns()))
                .toList();
        conditions.removeAll(ready);
        return ready;
    }
}
