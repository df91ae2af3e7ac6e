package dev.tessera.server.command;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.TesseraServer;
import dev.tessera.store.Json;
import dev.tessera.store.remote.ServerAddress;
import dev.tessera.store.remote.ServerClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds and queries a tiny cube on a server of its own, so that the JVM can archive the classes that this takes. */
public final class ServerTrainingRun {
    private static final String ROWS = """
            ts,shop,item,buyer,amount
            2024-03-01 10:00:00,north,tea,ann,1.50
            2024-03-02 11:00:00,south,jam,bob,2.25
            """;
    private static final String CUBE = """
            name: rehearsal
            tables:
              sales:
                columns: {ts: timestamp, shop: string, item: string, buyer: string, amount: "decimal(9,2)"}
                batch: {files: sales.csv}
            time: {column: ts}
            dimensions: [shop, item]
            measures: [SUM(amount), COUNT(amount), MAX(amount), COUNT(DISTINCT buyer)]
            """;
    private static final List<String> QUERIES = List.of(
            "SELECT shop, COUNT(*), COUNT(DISTINCT buyer), AVG(amount) FROM sales WHERE item IN ('tea', 'jam')"
                    + " AND ts >= DATE '2024-03-01' GROUP BY 1 HAVING MAX(amount) > 1 ORDER BY 2 DESC LIMIT 5",
            "WITH days AS (SELECT DATE_TRUNC('day', ts) AS d, SUM(amount) AS total FROM sales GROUP BY 1)"
                    + " SELECT a.d, SUM(b.total) OVER (ORDER BY a.d) FROM days a JOIN days b ON a.d = b.d");

    private ServerTrainingRun() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        Path folder = Files.createTempDirectory("tessera-rehearsal");
        try (TesseraServer server = TesseraServer.start(ServerConfig.EMPTY.settings(folder.resolve("home"), 0, 0))) {
            ServerAddress address = new ServerAddress(server.url(), server.token());
            ServerClient api = new ServerClient(address);
            Json json = api.json();
            Files.writeString(folder.resolve("sales.csv"), ROWS);
            api.post(
                    "cubes",
                    json.bytes(Map.of(
                            "text", CUBE, "path", folder.resolve("cube.yaml").toString())));
            JsonNode job = json.read(api.post("cubes/rehearsal/build", json.bytes(Map.of())), JsonNode.class);
            await(address, job.get("id").asText(), json);
            QUERIES.forEach(sql -> api.post("sql", json.bytes(Map.of("sql", sql))));
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        // The JVM writes the archive as it exits, and libraries leave threads behind.
        System.exit(0);
    }

    private static void await(ServerAddress server, String jobId, Json json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(server.url() + "/api/v1/jobs/" + jobId + "?wait_ms=25000"))
                .header("Authorization", "Bearer " + server.token())
                .build();
        HttpClient http = ServerClient.http(null, Duration.ofSeconds(10));
        String job;
        do {
            job = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        } while (Set.of("queued", "running").contains(state(job, json)));
        checkState(state(job, json).equals("succeeded"), "the build failed: %s", job);
    }

    private static String state(String job, Json json) {
        return json.read(job, JsonNode.class).path("state").asText();
    }
}
