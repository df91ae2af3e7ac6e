package dev.tessera.bench.measurement;

import static com.google.common.base.Preconditions.checkState;

import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.traffic.Feed;
import dev.tessera.bench.workload.Events;
import dev.tessera.cli.output.Cell;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The two servers run side by side and are asked in turn, query by query, so both meet the same load on the machine. */
@Command(
        name = "size",
        description = "Start-up and query latency with many cubes in one project, against a server with one.")
public final class SizeMeasurement extends Measurement {
    private static final int DAYS = 23;
    private static final int ROWS_PER_DAY = 200;
    private static final int EVENTS_PER_SECOND = 200;
    private static final LocalDate STREAM_DAY = LocalDate.of(2026, 1, 8);
    private static final String TABLE = "events" + CubeCopies.suffix(0);
    private static final String CUBE = """
            name: cube%s
            tables:
              %s:
                columns: {dt: date, region: string, device: string, bytes: bigint}
                batch: {files: history.csv}
                stream: {kafka: "%s", topic: %s}
            time: {column: dt}
            dimensions: [region, device]
            measures: ["SUM(bytes)"]
            merge: []
            """;

    /** Small on purpose, so that what the catalog costs is not hidden. The stream's day is left out, to compare answers. */
    private static final String QUERY =
            "SELECT region, SUM(bytes) AS %s FROM %s WHERE dt < DATE '" + STREAM_DAY + "' GROUP BY 1 ORDER BY 1";

    @Option(names = "--cubes", paramLabel = "N", description = "Cubes of 23 segments each.")
    int cubes = 700;

    @Option(names = "--seconds", paramLabel = "N", description = "How long each case is warmed up, then measured.")
    int seconds = 10;

    @Mixin
    CatalogChoice catalog = new CatalogChoice();

    private final Answers answers = new Answers();
    private int names;

    @Override
    protected void run(Bench bench) throws Exception {
        String kafka = bench.startSandbox("kafka");
        Feed feed = new Feed(kafka, bench.dataset(new Events(), 4L * seconds * EVENTS_PER_SECOND), EVENTS_PER_SECOND);
        writeHistory(bench.scratch().resolve("history.csv"));
        List<Deployment> deployments = List.of(catalog.newDeployment(bench), catalog.newDeployment(bench));
        for (Deployment deployment : deployments) {
            TesseraEngine tessera = deployment.start().engine();
            tessera.build(
                    tessera.apply(CUBE.formatted(CubeCopies.suffix(0), TABLE, kafka, Feed.TOPIC), bench.scratch()));
            deployment.stop();
        }
        long segments = CubeCopies.fill(deployments.get(1), cubes);

        Report report = bench.report(
                "Size: %,d cubes and %,d segments".formatted(cubes, segments),
                "measure",
                "one cube",
                "many",
                "many, % of one");
        List<TesseraEngine> engines = new ArrayList<>();
        double[] startUp = new double[2];
        for (int side = 0; side < 2; side++) {
            long start = System.nanoTime();
            engines.add(deployments.get(side).start().engine());
            String table = "events" + CubeCopies.suffix(side * (cubes - 1));
            answers.check(table, "the totals", engines.get(side).query(QUERY.formatted("total", table)));
            startUp[side] = Timing.secondsSince(start);
        }
        add(report, "start to first answer, s", startUp);

        try (Connection one = engines.get(0).connect();
                Connection many = engines.get(1).connect()) {
            List<Connection> connections = List.of(one, many);
            compare(report, "at rest", connections, () -> "total");
            compare(report, "new statement", connections, () -> "total" + names++);
            add(report, "cores when idle", idleCores(deployments));
            CompletableFuture<Void> sending = feed.start(System.nanoTime());
            awaitEvents(connections, sending);
            compare(report, "while committing", connections, () -> "total");
            sending.join();
        }
        report.finish();
    }

    private void compare(Report report, String title, List<Connection> connections, Supplier<String> columnName)
            throws SQLException {
        measure(connections, columnName);
        List<double[]> millis = measure(connections, columnName);
        add(
                report,
                title + ", median ms",
                millis.stream().mapToDouble(Timing::median).toArray());
        add(
                report,
                title + ", p99 ms",
                millis.stream().mapToDouble(all -> Timing.percentile(99, all)).toArray());
    }

    private List<double[]> measure(List<Connection> connections, Supplier<String> columnName) throws SQLException {
        List<DoubleStream.Builder> millis = List.of(DoubleStream.builder(), DoubleStream.builder());
        for (long start = System.nanoTime(); Timing.secondsSince(start) < seconds; ) {
            String sql = QUERY.formatted(columnName.get(), TABLE);
            for (int side = 0; side < 2; side++) {
                long asked = System.nanoTime();
                List<List<String>> rows = DuckDb.query(connections.get(side), sql);
                millis.get(side).add(1000 * Timing.secondsSince(asked));
                answers.check("server " + side, "the totals", rows);
            }
        }
        return millis.stream().map(all -> all.build().toArray()).toList();
    }

    private double[] idleCores(List<Deployment> deployments) throws InterruptedException {
        double[] before =
                deployments.stream().mapToDouble(Deployment::processorSeconds).toArray();
        TimeUnit.SECONDS.sleep(2L * seconds);
        return IntStream.range(0, 2)
                .mapToDouble(side -> (deployments.get(side).processorSeconds() - before[side]) / (2 * seconds))
                .toArray();
    }

    private static void awaitEvents(List<Connection> connections, Future<?> sending)
            throws SQLException, InterruptedException {
        for (Connection connection : connections) {
            while (DuckDb.query(
                            connection, "SELECT dt FROM " + TABLE + " WHERE dt = DATE '" + STREAM_DAY + "' GROUP BY 1")
                    .isEmpty()) {
                checkState(!sending.isDone(), "no event became visible");
                Thread.sleep(100);
            }
        }
    }

    private static void add(Report report, String measure, double[] figures) {
        report.add(List.of(
                Cell.text(measure),
                Report.number(figures[0], 2),
                Report.number(figures[1], 2),
                Report.number(100 * figures[1] / figures[0], 0)));
    }

    private static void writeHistory(Path file) throws IOException {
        Stream<String> rows = IntStream.range(0, DAYS * ROWS_PER_DAY)
                .mapToObj(row -> "%s,r%02d,d%d,%d"
                        .formatted(STREAM_DAY.minusDays(1 + row / ROWS_PER_DAY), row % 29, row % 4, row));
        Files.write(
                file, Stream.concat(Stream.of("dt,region,device,bytes"), rows).toList());
    }
}
