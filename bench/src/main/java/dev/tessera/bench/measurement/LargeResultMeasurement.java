package dev.tessera.bench.measurement;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Splitter;
import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Events;
import dev.tessera.bench.workload.Variant;
import dev.tessera.cli.output.Cell;
import dev.tessera.client.ApiClient;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The time runs until the client has every cell as text; for the command line, until it has written its file. */
@Command(name = "results", description = "A result of a million rows through each protocol, against DuckDB's JDBC.")
public final class LargeResultMeasurement extends Measurement {
    private static final int FETCH_ROWS = 10_000;

    @Option(names = "--rows", paramLabel = "N", description = "Source rows; the result has about 99%% as many.")
    long rows = 1_010_000;

    @Option(names = "--runs", paramLabel = "N", description = "How often each protocol is timed.")
    int runs = 3;

    private final Events events = new Events();
    private final Answers answers = new Answers();
    private int statements;

    private interface Protocol {
        /** Returns the seconds that it took. */
        double fetch(String sql, Digest rows) throws Exception;
    }

    /** Sums up rows in any order, without keeping them. */
    private static final class Digest {
        private long rows;
        private long sum;
        private long row;

        void cell(String text) {
            row = (row + text.hashCode()) * 0x9E3779B97F4A7C15L;
        }

        void endRow() {
            rows++;
            sum += row ^ (row >>> 29);
            row = 0;
        }
    }

    @Override
    protected void run(Bench bench) throws Exception {
        Dataset dataset = bench.dataset(events, rows);
        Server server = bench.startServer();
        TesseraEngine tessera = server.engine();
        String cube = Events.withBaseCuboidOnly(events.cube(Variant.PLAIN)).toString();
        tessera.build(tessera.apply(cube, dataset.folder()));
        Report report = bench.report(
                "A large result of 9 columns; the median of %d runs".formatted(runs), "client", "rows", "s", "ratio");
        try (Connection postgres = tessera.connect();
                DuckDb duckDb = DuckDb.inMemory()) {
            postgres.setAutoCommit(false);
            Map<String, Protocol> protocols = new LinkedHashMap<>();
            if (bench.withPeers()) {
                duckDb.execute("CREATE TABLE events AS FROM " + DuckDb.literal(dataset.file(events.name())));
                protocols.put(
                        "DuckDB raw, in process",
                        (sql, digest) -> Timing.seconds(() -> duckDb.read(sql, result -> read(result, digest))));
            }
            protocols.put("pgjdbc", (sql, digest) -> Timing.seconds(() -> overPostgres(postgres, sql, digest)));
            protocols.put("HTTP", (sql, digest) -> Timing.seconds(() -> overHttp(server, sql, digest)));
            protocols.put("Kylin's API", (sql, digest) -> Timing.seconds(() -> asKylinClient(server, sql, digest)));
            protocols.put("tessera sql, CSV", (sql, digest) -> onCommandLine(bench, server, sql, digest));
            compare(protocols, report);
        }
    }

    /** Ratios are to the first. */
    private void compare(Map<String, Protocol> protocols, Report report) throws Exception {
        List<Double> medians = new ArrayList<>();
        for (Map.Entry<String, Protocol> protocol : protocols.entrySet()) {
            double[] seconds = new double[runs];
            long count = 0;
            for (int run = 0; run < runs; run++) {
                Digest digest = new Digest();
                seconds[run] = protocol.getValue().fetch(nextStatement(), digest);
                answers.check(protocol.getKey(), "the large query", digest.rows + " rows with hash " + digest.sum);
                count = digest.rows;
            }
            medians.add(Timing.median(seconds));
            report.add(List.of(
                    Cell.text(protocol.getKey()),
                    Report.number((double) count, 0),
                    Report.number(Timing.median(seconds), 2),
                    Report.ratio(medians.get(0), Timing.median(seconds))));
        }
        report.finish();
    }

    /** Each has the same answer, and none can come from a cache of results. */
    private String nextStatement() {
        return "SELECT %1$s, COUNT(*), SUM(bytes) FROM events WHERE hr < %2$d GROUP BY %1$s"
                .formatted(events.baseKeys(), 24 + statements++);
    }

    private static void overPostgres(Connection connection, String sql, Digest digest) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_ROWS);
            try (ResultSet result = statement.executeQuery(sql)) {
                read(result, digest);
            }
        }
    }

    private static void overHttp(Server server, String sql, Digest digest) {
        server.api().post("/sql", ApiClient.body().put("sql", sql), answer -> read(answer, "rows", digest));
    }

    private static void asKylinClient(Server server, String sql, Digest digest) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create(server.location().url() + "/kylin/api/query").toURL().openConnection();
        byte[] credentials = ("admin:" + server.location().token()).getBytes(UTF_8);
        connection.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        String request =
                ApiClient.body().put("sql", sql).put("project", "default").toString();
        connection.getOutputStream().write(request.getBytes(UTF_8));
        try (JsonParser answer = new JsonFactory().createParser(connection.getInputStream())) {
            read(answer, "results", digest);
        }
    }

    private static double onCommandLine(Bench bench, Server server, String sql, Digest digest) throws Exception {
        Map<String, String> variables = Map.of(
                "TESSERA_URL",
                server.location().url(),
                "TESSERA_TOKEN",
                server.location().token());
        long start = System.nanoTime();
        ChildProcess command = Launcher.current()
                .start(bench.scratch().resolve("result.csv"), variables, "sql", "--format", "csv", sql);
        command.handle().onExit().join();
        double seconds = Timing.secondsSince(start);
        command.awaitSuccess().lines().skip(1).forEach(line -> {
            Splitter.on(',').split(line).forEach(digest::cell);
            digest.endRow();
        });
        return seconds;
    }

    private static void read(ResultSet result, Digest digest) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        while (result.next()) {
            for (int column = 1; column <= columns; column++) {
                digest.cell(result.getString(column));
            }
            digest.endRow();
        }
    }

    private static Digest read(JsonParser answer, String member, Digest digest) throws IOException {
        answer.nextToken();
        for (String name; (name = answer.nextFieldName()) != null; ) {
            answer.nextToken();
            if (name.equals(member)) {
                while (answer.nextToken() == JsonToken.START_ARRAY) {
                    while (answer.nextToken() != JsonToken.END_ARRAY) {
                        digest.cell(answer.getText());
                    }
                    digest.endRow();
                }
            } else {
                answer.skipChildren();
            }
        }
        return digest;
    }
}
