package dev.tessera.bench.comparison;

import dev.tessera.bench.engine.Engine;
import dev.tessera.bench.peer.Plan;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.cli.output.Cell;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;

/** Times many statements once each, after other statements of their kind have warmed the engine up. */
public record SweepComparison(Engine tessera, List<Engine> peers) {
    /** The first half of the queries warm up, and the second half are timed. */
    public void run(String title, Dataset dataset, List<Query> queries, PrintWriter out) throws Exception {
        Report report = new Report(
                out,
                "%s: %s; %d statements".formatted(title, dataset.title(), queries.size() - queries.size() / 2),
                List.of("engine", "median ms", "p99 ms", "ratio of medians"));
        Answers answers = new Answers();
        double[] ours = measure(tessera, dataset, queries, answers);
        report.add(row(tessera.planNames().get(0), ours, ours));
        for (Engine peer : peers) {
            report.add(row(peer.name(), measure(peer, dataset, queries, answers), ours));
        }
        report.finish();
    }

    private static double[] measure(Engine engine, Dataset dataset, List<Query> queries, Answers answers)
            throws Exception {
        double[] millis = new double[queries.size()];
        try (Engine.Loaded loaded = engine.prepare(dataset)) {
            for (int index = 0; index < millis.length; index++) {
                Query query = queries.get(index);
                Plan plan = loaded.plans(query).get(0);
                long start = System.nanoTime();
                List<List<String>> rows = plan.call();
                millis[index] = 1000 * Timing.secondsSince(start);
                answers.check(engine.name(), query.name(), rows.size() + " rows with hash " + rows.hashCode());
            }
        }
        return Arrays.copyOfRange(millis, millis.length / 2, millis.length);
    }

    private static List<Cell> row(String engine, double[] millis, double[] ours) {
        return List.of(
                Cell.text(engine),
                Report.number(Timing.median(millis), 2),
                Report.number(Timing.percentile(99, millis), 2),
                Report.ratio(Timing.median(millis), Timing.median(ours)));
    }
}
