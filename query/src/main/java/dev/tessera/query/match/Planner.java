package dev.tessera.query.match;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Constants;
import dev.tessera.query.exec.Filter;
import dev.tessera.query.exec.HashJoin;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.ProjectNode;
import dev.tessera.query.exec.Repeat;
import dev.tessera.query.exec.Sort;
import dev.tessera.query.exec.Union;
import dev.tessera.query.exec.UnlessEmpty;
import dev.tessera.query.exec.Window;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.JoinKind;
import dev.tessera.query.plan.Page;
import dev.tessera.query.plan.Plan;
import dev.tessera.query.plan.Relation;
import dev.tessera.query.plan.SortKey;
import dev.tessera.query.plan.WindowCall;
import dev.tessera.query.scan.LookupScan;
import dev.tessera.query.scan.ScanSpec;
import dev.tessera.query.scan.Scanner;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plan into operators, dropping the columns that nothing reads. It never refuses: whether stored data gives the
 * answer is for each execution to find out.
 */
public final class Planner {
    private final Scanner scanner;

    public Planner(Scanner scanner) {
        this.scanner = scanner;
    }

    /** An operator with exactly the plan's columns. */
    public PlanNode plan(Plan plan) {
        return exactly(plan, plan.columns());
    }

    private PlanNode exactly(Plan plan, List<Column> columns) {
        PlanNode operator = plan(plan, Set.copyOf(columns));
        return operator.columns().equals(columns) ? operator : new ProjectNode(operator, columns, columns);
    }

    /** An operator with at least those of the plan's columns that are needed. */
    private PlanNode plan(Plan plan, Set<Column> needed) {
        if (plan instanceof Plan.Project project) {
            return project(project, needed, null);
        } else if (plan instanceof Plan.Aggregate aggregate) {
            List<AggregateCall> calls = aggregate.calls().stream()
                    .filter(call -> needed.contains(call.column()))
                    .toList();
            return aggregate(JoinGraph.of(aggregate.input()), new RequiredOutput.Groups(aggregate.grouping(), calls));
        } else if (plan instanceof Plan.Sort sort) {
            PlanNode sorted = sort(sort, needed);
            return new UnlessEmpty(
                    execution -> Long.valueOf(0)
                            .equals(execution.constant(sort.page().limit())),
                    sorted,
                    new Constants(List.of(), sorted.columns()));
        } else if (plan instanceof Plan.Window window) {
            return window(window, needed);
        } else if (plan instanceof Plan.Union union) {
            List<PlanNode> inputs = union.inputs().stream()
                    .map(input -> exactly(input, alongside(input.columns(), union.columns(), needed)))
                    .toList();
            return new Union(inputs, alongside(union.columns(), union.columns(), needed));
        } else if (plan instanceof Plan.Repeat repeat) {
            return new Repeat(plan(repeat.input(), with(needed, List.of(repeat.count()))), repeat.count());
        } else if (plan instanceof Plan.Constants constants) {
            return new Constants(constants.rows(), constants.columns());
        } else if (plan instanceof Plan.Join join && join.kind() == JoinKind.FULL) {
            Set<Column> read = with(needed, List.of(join.condition()));
            return OuterLookups.guard(
                    join,
                    HashJoin.with(plan(join.right(), read), join.kind(), Exprs.conjuncts(join.condition()))
                            .apply(plan(join.left(), read)));
        }
        List<Column> columns = alongside(plan.columns(), plan.columns(), needed);
        return region(JoinGraph.of(plan), new RequiredOutput.Rows(List.copyOf(columns), columns, null));
    }

    private PlanNode project(Plan.Project project, Set<Column> needed, ScanSpec.@Nullable Top top) {
        List<Expr> expressions = alongside(project.expressions(), project.columns(), needed);
        return region(
                JoinGraph.of(project.input()),
                new RequiredOutput.Rows(expressions, alongside(project.columns(), project.columns(), needed), top));
    }

    private PlanNode sort(Plan.Sort sort, Set<Column> needed) {
        Set<Column> read = with(needed, sort.keys().stream().map(SortKey::value).toList());
        if (sort.input() instanceof Plan.Project project
                && !sort.keys().isEmpty()
                && !sort.page().limit().equals(Page.NONE)) {
            Map<Column, Expr> definitions = Columns.zip(project.columns(), project.expressions());
            List<SortKey> keys = sort.keys().stream()
                    .map(key -> key.on(Columns.substitute(key.value(), definitions)))
                    .toList();
            return new Sort(project(project, read, new ScanSpec.Top(keys, sort.page())), sort.keys(), sort.page());
        }
        return new Sort(plan(sort.input(), read), sort.keys(), sort.page());
    }

    private PlanNode window(Plan.Window window, Set<Column> needed) {
        WindowCall call = window.call();
        if (!needed.contains(call.column())) {
            return plan(window.input(), needed);
        }
        List<AggregateCall> calls =
                call.function() instanceof WindowCall.Aggregated aggregated ? List.of(aggregated.call()) : List.of();
        return new Window(plan(window.input(), with(needed, call.expressions())), call, Folding.ofRows(calls));
    }

    private PlanNode aggregate(JoinGraph region, RequiredOutput.Groups goal) {
        return EarlyAggregation.of(region, goal)
                .<PlanNode>map(early -> OuterLookups.guard(
                        region, new ProjectNode(region(early.region(), early.goal()), early.results(), goal.columns())))
                .orElseGet(() -> region(region, goal));
    }

    private PlanNode region(JoinGraph region, RequiredOutput goal) {
        EarlyProjection early = EarlyProjection.of(region, goal);
        PlanNode stored = OuterLookups.guard(region, stored(early.region(), early.goal()));
        Expr constant = Exprs.and(region.conditions().stream()
                .filter(condition -> condition.columns().isEmpty())
                .toList());
        return constant.equals(Exprs.TRUE)
                ? stored
                : new UnlessEmpty(
                        execution -> !Objects.equals(execution.constant(constant), true),
                        stored,
                        goal.over(new Constants(List.of(), List.copyOf(Columns.of(goal.expressions())))));
    }

    private PlanNode stored(JoinGraph region, RequiredOutput goal) {
        Set<Column> needed = Columns.of(
                Columns.concat(goal.expressions(), region.withoutFilters().allConditions()));
        IdentityHashMap<Plan, PlanNode> planned = new IdentityHashMap<>();
        Function<JoinGraph.Item, PlanNode> inputs = item -> requireNonNull(planned.get(item.plan()));
        List<List<Star>> roots = new ArrayList<>();
        boolean lookupsOnly = true;
        for (JoinGraph.Item item : region.items()) {
            Relation relation = item.plan() instanceof Plan.Scan scan ? scan.relation() : null;
            if (relation != null
                    && item.kind() == JoinKind.INNER
                    && !relation.cubes().isEmpty()) {
                roots.add(relation.cubes().stream()
                        .map(cube -> new Star(region, goal, item, cube))
                        .toList());
                lookupsOnly &= !relation.snapshots().isEmpty();
            }
            if (relation == null || region.items().size() > 1) {
                planned.put(item.plan(), input(item.plan(), region.filtersOf(item), needed));
            } else if (lookupsOnly) {
                planned.put(item.plan(), lookup((Plan.Scan) item.plan(), region.filtersOf(item), needed));
            }
        }
        PlanNode joined = lookupsOnly ? goal.over(joined(region, inputs)) : null;
        return roots.isEmpty()
                ? requireNonNull(joined)
                : new CubeChoice(scanner, roots, inputs, joined, goal.columns());
    }

    private static PlanNode joined(JoinGraph region, Function<JoinGraph.Item, PlanNode> inputs) {
        JoinGraph.Item first = region.items().get(0);
        JoinGraph rest = region.withoutFilters().without(first);
        return new JoinChain(first.plan().columns(), rest, inputs).over(inputs.apply(first));
    }

    /** One input of a region by itself, with its filters as far down as they can go. */
    private PlanNode input(Plan plan, List<Expr> filters, Set<Column> needed) {
        if (plan instanceof Plan.Scan || (plan instanceof Plan.Join join && join.kind() != JoinKind.FULL)) {
            return plan(new Plan.Filter(plan, Exprs.and(filters)), needed);
        }
        List<Expr> above = new ArrayList<>();
        Plan filtered = plan;
        for (Expr filter : filters) {
            Optional<Plan> pushed = Pushdown.into(filtered, filter);
            filtered = pushed.orElse(filtered);
            if (pushed.isEmpty()) {
                above.add(filter);
            }
        }
        return Filter.of(plan(filtered, with(needed, above)), above);
    }

    private PlanNode lookup(Plan.Scan scan, List<Expr> filters, Set<Column> needed) {
        Set<Column> read = with(needed, filters);
        Column count = new Column("rows of " + scan.columns().get(0).name(), DataType.BIGINT);
        PlanNode rows = new LookupScan(
                scanner,
                scan.relation(),
                alongside(scan.relation().columns(), scan.columns(), read),
                Columns.concat(alongside(scan.columns(), scan.columns(), read), List.of(count)));
        return new Repeat(Filter.of(rows, filters), count);
    }

    private static Set<Column> with(Set<Column> needed, List<Expr> more) {
        return Columns.of(Columns.concat(needed, more));
    }

    /** The elements whose column, at the same place in another list, is needed. */
    private static <T> List<T> alongside(List<T> elements, List<Column> columns, Set<Column> needed) {
        return IntStream.range(0, columns.size())
                .filter(index -> needed.contains(columns.get(index)))
                .mapToObj(elements::get)
                .toList();
    }
}
