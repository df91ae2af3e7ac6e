package dev.tessera.bench.measurement;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Events;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.cli.output.Cell;
import dev.tessera.client.ApiClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One server holds the same cube in each store, in a project of the store's name. */
@Command(
        name = "stores",
        description = "Q1-Q9 on local files, HDFS, S3 and HBase, with a cold block cache and a warm one.")
public final class StoresMeasurement extends Measurement {
    private static final String LOCAL = "local";
    private static final List<String> REMOTE = List.of("hdfs", "s3", "hbase");
    private static final List<String> STORES =
            Stream.concat(Stream.of(LOCAL), REMOTE.stream()).toList();

    @Option(names = "--rows", paramLabel = "N", description = "Source rows.")
    long rows = 10_000_000;

    @Option(names = "--runs", paramLabel = "N", description = "How often each query is run to warm up, then measured.")
    int runs = 50;

    private final Answers answers = new Answers();

    @Override
    protected void run(Bench bench) throws Exception {
        Dataset dataset = bench.dataset(new Events(), rows);
        Server server = load(bench, dataset);
        ApiClient api = server.api();
        List<Query> queries = dataset.workload().queries();
        // Local files warm up the JVM and the plans, so that the first run on another store differs only by fetching.
        queries.forEach(query -> warmMillis(api, query, List.of(LOCAL)));
        List<double[]> cold = queries.stream()
                .map(query -> REMOTE.stream()
                        .mapToDouble(store -> millis(api, query, store))
                        .toArray())
                .toList();
        queries.forEach(query -> warmMillis(api, query, STORES));

        Report report = bench.report(
                "Queries over HTTP by store, in ms; warm is a median: " + dataset.title(),
                "query",
                "local",
                "HDFS warm",
                "/ local",
                "HDFS cold",
                "S3 warm",
                "/ local",
                "S3 cold",
                "HBase warm",
                "/ local",
                "HBase cold");
        for (int index = 0; index < queries.size(); index++) {
            double[] warm = warmMillis(api, queries.get(index), STORES);
            List<Cell> row =
                    new ArrayList<>(List.of(Cell.text(queries.get(index).name()), Report.number(warm[0], 2)));
            for (int store = 0; store < REMOTE.size(); store++) {
                row.add(Report.number(warm[store + 1], 2));
                row.add(Report.number(warm[store + 1] / warm[0], 2));
                row.add(Report.number(cold.get(index)[store], 0));
            }
            report.add(row);
        }
        report.finish();
    }

    private static Server load(Bench bench, Dataset dataset) throws IOException, InterruptedException {
        S3Proxy s3 = new S3Proxy(bench.scratch());
        bench.closeAtEnd(s3::close);
        Path config = Files.writeString(bench.scratch().resolve("stores.yaml"), """
                stores:
                  local: {path: local}
                  hdfs: {path: "%s/tessera"}
                  s3: {path: "s3a://%s/tessera"}
                  hbase: {hbase: "%s", staging: staging}
                %s
                """.formatted(
                        bench.startSandbox("hdfs"), S3Proxy.BUCKET, bench.startSandbox("hbase"), s3.config()));
        Server server = bench.startServer("--config", config.toString());
        TesseraEngine engine = server.engine();
        for (String store : STORES) {
            for (String text : dataset.workload().cubes(Variant.DISTINCT).values()) {
                ObjectNode cube = new ObjectMapper().readValue(text, ObjectNode.class);
                cube.put("name", cube.get("name").asText() + "_" + store)
                        .put("project", store)
                        .put("store", store);
                engine.build(engine.apply(cube.toString(), dataset.folder()));
            }
        }
        return server;
    }

    /** The stores alternate, so that other load on the machine slows all alike. */
    private double[] warmMillis(ApiClient api, Query query, List<String> stores) {
        double[][] millis = new double[stores.size()][runs];
        for (int run = 0; run < runs; run++) {
            for (int store = 0; store < stores.size(); store++) {
                millis[store][run] = millis(api, query, stores.get(store));
            }
        }
        return Arrays.stream(millis).mapToDouble(Timing::median).toArray();
    }

    private double millis(ApiClient api, Query query, String store) {
        long start = System.nanoTime();
        JsonNode answer = api.post(
                "/sql",
                ApiClient.body().put("sql", query.sql()).put("project", store).put("cache", false));
        double millis = Timing.secondsSince(start) * 1000;
        checkState(!answer.has("error"), "%s: %s", query.sql(), answer.get("error"));
        answers.check(store, query.name(), answer.path("rows"));
        return millis;
    }
}
