package dev.tessera.bench.measurement;

import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.tuning.Dashboards;
import dev.tessera.bench.tuning.TuningTrial;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.cli.output.Cell;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "tuning",
        description = "Rows scanned by a skewed workload over 16 dimensions, before and after `advise --apply`.")
public final class TuningMeasurement extends Measurement {
    @Option(names = "--rows", paramLabel = "N", description = "Source rows.")
    long rows = 2_000_000;

    @Option(
            names = "--queries",
            paramLabel = "N",
            description = "Queries to learn from, and as many others to measure.")
    int queries = 1000;

    @Option(names = "--seed", paramLabel = "N", description = "Decides the rows, the panels and the queries.")
    long seed = 1;

    @Option(
            names = "--budget",
            paramLabel = "N",
            description = "The tuned cube's; the untuned one does not use up its 3.")
    double budget = 1.5;

    @Override
    protected void run(Bench bench) throws Exception {
        Dashboards dashboards = new Dashboards(seed);
        Dataset dataset = bench.dataset(dashboards, rows);
        TuningTrial.Outcome outcome =
                new TuningTrial(bench.startServer().api(), dashboards, dataset, queries).run(budget);
        Report report = bench.report(
                String.format(
                        Locale.ROOT,
                        "Tuning: %s; applying the advice took %.1f s",
                        dataset.title(),
                        outcome.tuningSeconds()),
                "cube",
                "MB",
                "cuboids",
                "rows scanned a query",
                "ratio",
                "median execute ms");
        report.add(row("untuned", outcome.untuned(), outcome.untuned()));
        report.add(row("tuned", outcome.tuned(), outcome.untuned()));
        report.finish();
    }

    private static List<Cell> row(String name, TuningTrial.Figures figures, TuningTrial.Figures untuned) {
        return List.of(
                Cell.text(name),
                Report.number(figures.bytes() / 1e6, 2),
                Report.number(figures.cuboids(), 0),
                Report.number(figures.rowsPerQuery(), 0),
                Report.ratio(untuned.rowsPerQuery(), figures.rowsPerQuery()),
                Report.number(figures.millisPerQuery(), 2));
    }
}
