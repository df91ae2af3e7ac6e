package dev.tessera.query.match;

import com.google.common.collect.Lists;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Layout;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.scan.Scanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers a region from whichever cube can, choosing anew for each execution; or refuses with the reasons of them all. */
final class CubeChoice implements PlanNode {
    private final Scanner scanner;
    /** By fact table, then by cube: its routes, the likelier first. */
    private final List<List<List<CubeCandidate>>> routes;

    private final @Nullable PlanNode fromLookups;
    private final boolean lookupsFirst;
    private final List<Column> columns;

    /**
     * Matches every cube.
     *
     * @param roots for each table of the region that is a fact table, the region as each of its cubes sees it
     * @param fromLookups the answer from snapshots, if those tables are all lookup tables too
     */
    CubeChoice(
            Scanner scanner,
            List<List<Star>> roots,
            Function<JoinGraph.Item, PlanNode> inputs,
            @Nullable PlanNode fromLookups,
            List<Column> columns) {
        this.scanner = scanner;
        this.fromLookups = fromLookups;
        // A snapshot has the whole table, and a cube only what was built. But a stream is ahead of any snapshot.
        this.lookupsFirst = roots.stream()
                .flatMap(List::stream)
                .map(Star::cube)
                .noneMatch(cube -> cube.hidesRows() || cube.model().fact().stream() != null);
        this.columns = columns;
        this.routes = roots.stream()
                .sorted(Comparator.comparingInt(CubeChoice::fewestJoinsLeft))
                .map(stars -> stars.stream().map(star -> routes(star, inputs)).toList())
                .toList();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Operator open(Execution execution) {
        return choose(execution, new Rejections(), operator -> operator.open(execution));
    }

    @Override
    public List<String> explain(Execution execution) {
        Rejections reasons = new Rejections();
        List<String> lines = choose(execution, reasons, operator -> operator.explain(execution));
        return Columns.concat(
                lines, reasons.stream().map(reason -> "Passed over: " + reason).toList());
    }

    /** Using the choice can be refused too, by an input that is joined to it; then the next fact table gets its turn. */
    private <T> T choose(Execution execution, Rejections reasons, Function<PlanNode, T> use) {
        T answer = lookupsFirst ? attempt(fromLookups, reasons, use) : null;
        for (int index = 0; answer == null && index < routes.size(); index++) {
            CubeCandidate.Open best = best(routes.get(index), execution, reasons);
            answer = best == null ? null : attempt(best.above().apply(best.scan()), reasons, use);
        }
        if (answer == null && !lookupsFirst) {
            answer = attempt(fromLookups, reasons, use);
        }
        if (answer == null) {
            throw reasons.refusal();
        }
        return answer;
    }

    private static <T> @Nullable T attempt(@Nullable PlanNode operator, Rejections reasons, Function<PlanNode, T> use) {
        try {
            return operator == null ? null : use.apply(operator);
        } catch (TesseraException e) {
            reasons.add(e);
            return null;
        }
    }

    private CubeCandidate.@Nullable Open best(
            List<List<CubeCandidate>> cubes, Execution execution, Rejections reasons) {
        List<CubeCandidate.Open> able = new ArrayList<>();
        for (List<CubeCandidate> layouts : cubes) {
            for (CubeCandidate route : layouts) {
                try {
                    able.add(route.open(scanner, execution));
                    break;
                } catch (TesseraException e) {
                    reasons.add(e);
                }
            }
        }
        able.sort(CubeCandidate.Open.BEST_FIRST);
        for (int index = 1; index < able.size(); index++) {
            CubeCandidate.Open other = able.get(index);
            reasons.add("Cube " + other.cube()
                    + (other.uncoveredMicros() > able.get(0).uncoveredMicros()
                                    || other.lackedRows() > able.get(0).lackedRows()
                            ? " covers less of the range."
                            : " would scan no fewer rows"
                                    + (other.scan().hidesRows()
                                            ? ""
                                            : ": " + other.scan().rows()) + "."));
        }
        return able.isEmpty() ? null : able.get(0);
    }

    private static List<CubeCandidate> routes(Star star, Function<JoinGraph.Item, PlanNode> inputs) {
        List<Layout> layouts = star.cube().model().layouts();
        return (star.goal() instanceof RequiredOutput.Rows ? Lists.reverse(layouts) : layouts)
                .stream().map(layout -> new CubeCandidate(star, layout, inputs)).toList();
    }

    private static int fewestJoinsLeft(List<Star> stars) {
        return stars.stream().mapToInt(star -> star.rest().items().size()).min().orElseThrow();
    }
}
