package dev.tessera.bench.measurement;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.traffic.Dashboard;
import dev.tessera.bench.traffic.Feed;
import dev.tessera.bench.traffic.Pgbench;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Events;
import dev.tessera.bench.workload.Variant;
import dev.tessera.cli.output.Cell;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Most statements cover the day that is being streamed. Kafka, the producer and pgbench share the server's cores. */
@Command(name = "load", description = "Q1-Q6 with changing literals from many pgbench clients, idle and ingesting.")
public final class LoadMeasurement extends Measurement {
    private static final int CHECKED_SAMPLES = 2;

    @Option(names = "--rows", paramLabel = "N", description = "Rows of the week that is built.")
    long rows = 10_000_000;

    @Option(names = "--clients", paramLabel = "N", description = "Connections, each asking without a pause.")
    int clients = 16;

    @Option(names = "--rate", paramLabel = "N", description = "Events a second while ingesting.")
    int rate = 100_000;

    @Option(names = "--seconds", paramLabel = "N", description = "How long events come; the first quarter warms up.")
    int seconds = 40;

    private final Events events = new Events();

    @Override
    protected void run(Bench bench) throws Exception {
        Dataset week = bench.dataset(events, rows);
        Dataset today = bench.dataset(events, (long) rate * seconds);
        String kafka = bench.startSandbox("kafka");
        Feed feed = new Feed(kafka, today, rate);
        Server server = bench.startServer();
        TesseraEngine tessera = server.engine();
        ObjectNode text = events.cube(Variant.PLAIN);
        Events.streamed(text, kafka, Feed.TOPIC);
        String cube = tessera.apply(text.toString(), week.folder());
        tessera.build(cube);
        Pgbench pgbench = new Pgbench(
                server.postgresPort(), server.location().token(), clients, Dashboard.scripts(), bench.scratch());
        Report report = bench.report(
                "%d pgbench clients: %s".formatted(clients, week.title()),
                "state",
                "queries/s",
                "median ms",
                "p99 ms",
                "server's cores");
        int quarter = Math.max(1, seconds / 4);
        pgbench.run(2 * quarter);
        report.add(measure("idle", server, pgbench, quarter));
        long start = System.nanoTime();
        CompletableFuture<Void> sending = feed.start(start);
        pgbench.run(quarter);
        report.add(measure("ingesting %,d events/s".formatted(rate), server, pgbench, 3 * quarter));
        sending.join();
        tessera.awaitRows(cube, rows + feed.events());
        double behind = Timing.secondsSince(start) - seconds;
        check(tessera, week, today);
        report.finish();
        bench.out().printf("The last event was visible %.1f s after it was due.%n", behind);
    }

    private static List<Cell> measure(String state, Server server, Pgbench pgbench, int seconds)
            throws IOException, InterruptedException {
        double before = server.processorSeconds();
        double[] millis = pgbench.run(seconds);
        return List.of(
                Cell.text(state),
                Report.number((double) millis.length / seconds, 0),
                Report.number(Timing.median(millis), 1),
                Report.number(Timing.percentile(99, millis), 1),
                Report.number((server.processorSeconds() - before) / seconds, 2));
    }

    private static void check(TesseraEngine tessera, Dataset week, Dataset today) throws SQLException {
        Answers answers = new Answers();
        Random random = new Random(1);
        try (DuckDb database = DuckDb.inMemory()) {
            database.execute("CREATE VIEW events AS FROM %s UNION ALL %s"
                    .formatted(DuckDb.literal(week.file("events")), Feed.rows(today)));
            for (int sample = 0; sample < CHECKED_SAMPLES; sample++) {
                for (String sql : Dashboard.sample(random)) {
                    answers.check("DuckDB", sql, database.query(sql));
                    answers.check("Tessera", sql, tessera.query(sql));
                }
            }
        }
    }
}
