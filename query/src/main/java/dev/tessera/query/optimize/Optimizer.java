package dev.tessera.query.optimize;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.source.TableStatistics;
import dev.tessera.query.exec.Aggregation;
import dev.tessera.query.exec.CubeScan;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Filter;
import dev.tessera.query.exec.HashJoin;
import dev.tessera.query.exec.HashJoin.Side;
import dev.tessera.query.exec.LookupScan;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.ProjectNode;
import dev.tessera.query.exec.Provenance;
import dev.tessera.query.exec.Repeat;
import dev.tessera.query.exec.Sort;
import dev.tessera.query.exec.SourceScan;
import dev.tessera.query.plan.Columns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Rewrites each {@link JoinRegion} of a finished plan in its cheapest order. It runs for each execution, since sizes depend on
 * the parameters and on which cubes and sources were chosen.
 *
 * <pre>
 * before: FROM shops JOIN sales ON shop_id = shops.id JOIN countries ON country_code = code WHERE countries.name = 'Japan'
 * after:  FROM sales JOIN (shops JOIN (the countries named Japan) ON country_code = code) ON shop_id = shops.id
 * </pre>
 */
public final class Optimizer {
    /** Up to these sizes, running the joins as they stand takes about as long as estimating them. */
    private static final int FEW_JOINS = 2;

    private static final long FEW_ROWS = 100_000;

    /** Making rows distinct pays before a semi join only if it leaves no more than this share of them. */
    private static final double DISTINCT_SHARE = 0.1;

    private final Execution execution;

    private Optimizer(Execution execution) {
        this.execution = execution;
    }

    /** A plan with the same columns and rows. One that reads what its user may not see is left as it is: its order would tell of sizes. */
    public static PlanNode optimize(PlanNode plan, Execution execution) {
        Survey survey = new Survey();
        survey.add(plan);
        boolean pays =
                survey.joins > FEW_JOINS || (survey.joins > 0 && (survey.readsSource || survey.storedRows > FEW_ROWS));
        return pays && !survey.restricted
                ? new Optimizer(execution)
                        .rewrite(plan, Set.copyOf(plan.columns()), true)
                        .node()
                : plan;
    }

    private static final class Survey {
        int joins;
        long storedRows;
        boolean readsSource;
        boolean restricted;

        void add(PlanNode node) {
            if (node instanceof HashJoin) {
                joins++;
            } else if (node instanceof CubeScan scan) {
                storedRows += scan.rows();
                restricted |= scan.spec().hidesRows();
            } else if (node instanceof SourceScan scan) {
                readsSource = true;
                restricted |= scan.restricted();
            }
            node.inputs().forEach(this::add);
        }
    }

    /** The result has the needed columns in their order. Unless repeats count, it may give a row more or less often. */
    private Estimate rewrite(PlanNode node, Set<Column> needed, boolean repeatsCount) {
        if (node instanceof SourceScan scan) {
            return Estimate.ofScan(scan, scan.listing().statistics());
        } else if (node instanceof CubeScan scan) {
            return Estimate.ofScan(scan, scan.statistics(execution));
        } else if (node instanceof LookupScan scan) {
            return Estimate.ofScan(scan, scan.statistics(execution));
        } else if (!repeatsCount
                && node instanceof Aggregation last
                && last.aggregates().results().isEmpty()
                && last.grouping().sets().size() == 1
                && !last.grouping().keys().isEmpty()
                && last.input() instanceof Aggregation first
                && first.step() == Aggregation.Step.PARTIAL) {
            return distinct(last, first);
        }
        Optional<JoinRegion> region = JoinRegion.of(node, needed);
        if (region.isPresent()) {
            return reorder(
                    region.get(),
                    node.columns().stream().filter(needed::contains).toList());
        }
        boolean rowByRow = node instanceof ProjectNode || node instanceof Provenance || node instanceof Filter;
        List<Estimate> inputs = node.inputs().stream()
                .map(input -> rewrite(input, read(node, input, needed), repeatsCount || !rowByRow))
                .toList();
        PlanNode rewritten = node.withInputs(inputs.stream().map(Estimate::node).toList());
        if (rewritten instanceof HashJoin join) {
            return inPlace(join, inputs.get(0), inputs.get(1));
        }
        Estimate estimate = Estimate.of(rewritten, inputs);
        if (node instanceof Sort sort && execution.constant(sort.page().limit()) instanceof Long limit) {
            return estimate.limitedTo((double) limit);
        }
        return estimate;
    }

    private Estimate reorder(JoinRegion region, List<Column> wanted) {
        JoinConditions conditions = new JoinConditions(region);
        Set<Column> read = Columns.of(Columns.concat(wanted, region.allConditions()));
        List<Estimate> inputs = new ArrayList<>();
        for (JoinRegion.Input input : region.inputs()) {
            Estimate rows = rewrite(input.node(), read, input.kind().pairs());
            List<Expr> filters = conditions.filters(1L << inputs.size());
            inputs.add(filters.isEmpty() ? rows : Estimate.of(Filter.of(rows.node(), filters), List.of(rows)));
        }
        JoinSizes sizes = new JoinSizes(conditions, inputs);
        JoinOrder.Tree tree = new JoinOrder(conditions, sizes, inputs).best();
        PlanNode plan = new JoinBuilder(conditions, inputs).plan(tree, Set.copyOf(wanted));
        return sizes.estimate(
                plan.columns().equals(wanted) ? plan : new ProjectNode(plan, wanted, wanted), tree.streaming());
    }

    /** A join that cannot move, such as a full one, can still index its smaller side. */
    private static Estimate inPlace(HashJoin join, Estimate left, Estimate right) {
        Map<Column, TableStatistics.ColumnStatistics> columns = new HashMap<>(left.columns());
        columns.putAll(right.columns());
        return new Estimate(
                join.building(left.rows() < right.rows() ? Side.LEFT : Side.RIGHT),
                left.rows() + right.rows(),
                left.allRows() + right.allRows(),
                0,
                columns);
    }

    /** A DISTINCT before a semi join, or only the rows that it is made of if it would leave most of them. */
    private Estimate distinct(Aggregation last, Aggregation first) {
        Estimate rows = rewrite(first.input(), Columns.of(first.grouping().keys()), true);
        Estimate groups = Estimate.of(first.withInputs(List.of(rows.node())), List.of(rows));
        return groups.rows() > rows.rows() * DISTINCT_SHARE
                ? Estimate.of(new ProjectNode(rows.node(), first.grouping().keys(), last.columns()), List.of(rows))
                : Estimate.of(last.withInputs(List.of(groups.node())), List.of(groups));
    }

    /** The columns of an input that a step reads or passes on. */
    private static Set<Column> read(PlanNode node, PlanNode input, Set<Column> needed) {
        if (node instanceof ProjectNode project) {
            return Columns.of(project.expressions());
        } else if (node instanceof Aggregation aggregation && aggregation.step() != Aggregation.Step.FINAL) {
            return Columns.of(Columns.concat(
                    aggregation.grouping().keys(), aggregation.aggregates().inputs()));
        } else if (node instanceof Repeat repeat) {
            return Columns.of(Columns.concat(needed, List.of(repeat.count())));
        }
        return Set.copyOf(input.columns());
    }
}
