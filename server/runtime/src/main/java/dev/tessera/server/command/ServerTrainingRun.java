package dev.tessera.server.command;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.client.ApiClient;
import dev.tessera.client.JobWaiter;
import dev.tessera.client.ServerAddress;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.TesseraServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Builds and queries a tiny cube on a server of its own, so that the JVM can archive the classes that this takes. */
public final class ServerTrainingRun {
    private static final String ROWS = """
            ts,shop,item,buyer,amount
            2024-03-01 10:00:00,north,tea,ann,1.50
            2024-03-02 11:00:00,south,jam,bob,2.25
            """;
    private static final String CUBE = """
            name: training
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

    public static void main(String[] arguments) throws IOException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        Path folder = Files.createTempDirectory("tessera-training");
        try (TesseraServer server = TesseraServer.start(ServerConfig.EMPTY.settings(folder.resolve("home"), 0, 0))) {
            ApiClient api = new ApiClient(new ServerAddress(server.url(), server.token()));
            Files.writeString(folder.resolve("sales.csv"), ROWS);
            api.post(
                    "/cubes",
                    ApiClient.body()
                            .put("text", CUBE)
                            .put("path", folder.resolve("cube.yaml").toString()));
            JobWaiter.checkSucceeded(
                    JobWaiter.await(api, api.post("/cubes/training/build", ApiClient.body()), job -> {}));
            QUERIES.forEach(sql -> api.post("/sql", ApiClient.body().put("sql", sql)));
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        // The JVM writes the archive as it exits, and libraries leave threads behind.
        System.exit(0);
    }
}
