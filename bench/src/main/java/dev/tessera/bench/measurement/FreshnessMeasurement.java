package dev.tessera.bench.measurement;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.traffic.Feed;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Events;
import dev.tessera.bench.workload.Variant;
import dev.tessera.testing.DuckDb;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** An event's delay runs from when it was due to be sent until the client has an answer that counts it. */
@Command(name = "freshness", description = "Event to visible at a steady rate, in the cube of 64 cuboids.")
public final class FreshnessMeasurement extends Measurement {
    private static final long POLL_MILLIS = 20;
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    @Option(names = "--rate", paramLabel = "N", description = "Events a second.")
    int rate = 100_000;

    @Option(names = "--seconds", paramLabel = "N", description = "How long they come; the first quarter warms up.")
    int seconds = 40;

    @Option(names = "--variant", paramLabel = "CUBE", description = "The cube.")
    Variant variant = Variant.DISTINCT;

    @Mixin
    CatalogChoice catalog = new CatalogChoice();

    /** How many events of each partition an answer counted, and when it came. */
    private record Observation(long nanos, long[] counts) {}

    @Override
    protected void run(Bench bench) throws Exception {
        Events events = new Events();
        Dataset dataset = bench.dataset(events, (long) rate * seconds);
        String kafka = bench.startSandbox("kafka");
        Feed feed = new Feed(kafka, dataset, rate);
        Deployment deployment = catalog.newDeployment(bench);
        TesseraEngine tessera = deployment.start().engine();
        ObjectNode cube = events.cube(variant);
        Events.streamed(cube, kafka, Feed.TOPIC).remove("batch");
        tessera.apply(cube.toString(), dataset.folder());
        double before = deployment.processorSeconds();
        double[] delays = delayMillis(feed, watch(tessera, feed));
        double cores = (deployment.processorSeconds() - before) / seconds;
        check(tessera, dataset);
        delays = Arrays.copyOfRange(delays, delays.length / 4, delays.length);
        Report report = bench.report(
                "Event to visible: %,d events a second, %s".formatted(rate, variant.label()),
                "median ms",
                "p99 ms",
                "most ms",
                "server's cores");
        report.add(List.of(
                Report.number(Timing.median(delays), 0),
                Report.number(Timing.percentile(99, delays), 0),
                Report.number(Timing.percentile(100, delays), 0),
                Report.number(cores, 2)));
        report.finish();
    }

    private List<Observation> watch(TesseraEngine tessera, Feed feed) throws SQLException, InterruptedException {
        List<Observation> observations = new ArrayList<>();
        try (Connection connection = tessera.connect()) {
            long start = System.nanoTime();
            CompletableFuture<Void> sending = feed.start(start);
            for (long seen = 0; seen < feed.events() && !sending.isCompletedExceptionally(); ) {
                checkState(Timing.secondsSince(start) < seconds + TIMEOUT.toSeconds(), "only %s events came", seen);
                Thread.sleep(POLL_MILLIS);
                long[] counts = new long[Feed.PARTITIONS];
                DuckDb.query(connection, "SELECT device, COUNT(*) FROM events GROUP BY 1")
                        .forEach(row -> counts[Feed.partitionOf(row.get(0))] += Long.parseLong(row.get(1)));
                observations.add(new Observation(System.nanoTime() - start, counts));
                seen = LongStream.of(counts).sum();
            }
            sending.join();
        }
        return observations;
    }

    private static double[] delayMillis(Feed feed, List<Observation> observations) {
        double[] delays = new double[feed.events()];
        long[] sent = new long[Feed.PARTITIONS];
        int[] first = new int[Feed.PARTITIONS];
        for (int event = 0; event < delays.length; event++) {
            int partition = feed.partitionOf(event);
            sent[partition]++;
            while (observations.get(first[partition]).counts()[partition] < sent[partition]) {
                first[partition]++;
            }
            delays[event] = (double) (observations.get(first[partition]).nanos() - feed.due(event)) / 1e6;
        }
        return delays;
    }

    private void check(TesseraEngine tessera, Dataset dataset) throws SQLException {
        String sql = "SELECT region, COUNT(*), SUM(bytes)%s FROM %%s GROUP BY 1 ORDER BY 1"
                .formatted(variant == Variant.DISTINCT ? ", COUNT(DISTINCT user_id)" : "");
        Answers answers = new Answers();
        answers.check("Tessera", "the totals", tessera.query(sql.formatted("events")));
        try (DuckDb database = DuckDb.inMemory()) {
            answers.check(
                    "DuckDB", "the totals", database.query(sql.formatted(DuckDb.literal(dataset.file("events")))));
        }
    }
}
