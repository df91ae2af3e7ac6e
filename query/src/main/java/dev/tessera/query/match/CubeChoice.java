package dev.tessera.query.match;

import com.google.common.collect.Lists;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.query.exec.PassedOver;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Rejections;
import dev.tessera.query.scan.PlannedScan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers a join graph from whichever cube can. Of those on one fact table it takes the one that covers the most of the
 * query's time, and of those the one with the fewest rows to scan.
 *
 * <pre>
 * before: SELECT item, SUM(units) FROM sales WHERE ts >= '2024-03-01' GROUP BY item
 * after:  SELECT item, SUM("SUM(units)") FROM (the March segments of sales_by_item) GROUP BY item
 *         -- Passed over: Cube sales_by_shop has no dimension sales.item.
 * </pre>
 *
 * @param candidates by fact table, then by cube: its layouts, the likelier first
 * @param fromLookups the answer from snapshots, if the fact tables are all lookup tables too
 */
record CubeChoice(
        List<List<List<CubeCandidate>>> candidates,
        @Nullable PlanNode fromLookups,
        boolean lookupsFirst,
        List<Column> columns)
        implements Choice {
    /** Matches every cube. Takes, for each fact table of the graph, the graph as each of its cubes sees it. */
    static CubeChoice of(
            List<List<Star>> facts, JoinInputs inputs, @Nullable PlanNode fromLookups, List<Column> columns) {
        // A snapshot has the whole table, and a cube only what was built. But a stream is ahead of any snapshot.
        boolean lookupsFirst = facts.stream()
                .flatMap(List::stream)
                .map(Star::cube)
                .noneMatch(cube -> cube.hidesRows() || cube.model().fact().stream() != null);
        List<List<List<CubeCandidate>>> candidates = facts.stream()
                .sorted(Comparator.comparingInt(CubeChoice::fewestJoinsLeft))
                .map(stars -> stars.stream().map(star -> layouts(star, inputs)).toList())
                .toList();
        return new CubeChoice(candidates, fromLookups, lookupsFirst, columns);
    }

    /** An input that is joined to the best cube may have no answer; then the next fact table is tried. */
    @Override
    public @Nullable PlanNode choose(PlanChooser chooser, Rejections rejections) {
        Rejections own = new Rejections();
        PlanNode plan = lookupsFirst && fromLookups != null ? chooser.finish(fromLookups, null, own) : null;
        for (int fact = 0; plan == null && fact < candidates.size(); fact++) {
            CubeCandidate.Proven best = best(candidates.get(fact), chooser, own);
            plan = best == null
                    ? null
                    : chooser.finish(best.plan(), best.planned().scan(), own);
        }
        if (plan == null && !lookupsFirst && fromLookups != null) {
            plan = chooser.finish(fromLookups, null, own);
        }
        if (plan == null) {
            rejections.add(own);
            return null;
        }
        List<String> reasons = own.reasons();
        return reasons.isEmpty() ? plan : new PassedOver(plan, reasons);
    }

    private static CubeCandidate.@Nullable Proven best(
            List<List<CubeCandidate>> cubes, PlanChooser chooser, Rejections rejections) {
        List<CubeCandidate.Proven> able = new ArrayList<>();
        for (List<CubeCandidate> layouts : cubes) {
            for (CubeCandidate candidate : layouts) {
                CubeCandidate.Proven proven = candidate.prove(chooser, rejections);
                if (proven != null) {
                    able.add(proven);
                    break;
                }
            }
        }
        able.sort(Comparator.comparing(CubeCandidate.Proven::planned, PlannedScan.BEST_FIRST));
        for (int index = 1; index < able.size(); index++) {
            rejections.add("Cube " + able.get(index).cube()
                    + whyWorse(able.get(index).planned(), able.get(0).planned()));
        }
        return able.isEmpty() ? null : able.get(0);
    }

    private static String whyWorse(PlannedScan other, PlannedScan best) {
        if (other.uncoveredMicros() > best.uncoveredMicros() || other.lackedRows() > best.lackedRows()) {
            return " covers less of the range.";
        }
        return " would scan no fewer rows"
                + (other.scan().spec().hidesRows() ? "" : ": " + other.scan().rows()) + ".";
    }

    private static List<CubeCandidate> layouts(Star star, JoinInputs inputs) {
        List<Layout> layouts = star.cube().model().layouts();
        return (star.output() instanceof RequiredOutput.Rows ? Lists.reverse(layouts) : layouts)
                .stream().map(layout -> new CubeCandidate(star, layout, inputs)).toList();
    }

    private static int fewestJoinsLeft(List<Star> stars) {
        return stars.stream().mapToInt(star -> star.rest().items().size()).min().orElseThrow();
    }
}
