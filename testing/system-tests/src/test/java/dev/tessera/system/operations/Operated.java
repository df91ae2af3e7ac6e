package dev.tessera.system.operations;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.CommandResult;
import dev.tessera.server.ServerConfig;
import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** What the tests of operations share. */
final class Operated {
    private Operated() {}

    /** A server with this configuration, on a clock of the test's. */
    static InProcessServer start(Path folder, String config, Clock clock) throws IOException {
        ServerConfig read = ServerConfig.read(Files.writeString(folder.resolve("server.yaml"), config));
        return new InProcessServer(
                folder, usual -> InProcessServer.withTime(read.settings(usual.home(), 0, 0), clock, usual.pauses()));
    }

    /** Cube {@code <table>_cube} over the file {@code <table>.jsonl}, with more keys for its table and lines of its own. */
    static String cube(String table, String tableKeys, String lines) {
        return """
                name: %1$s_cube
                tables:
                  %1$s: {columns: {ts: timestamp, item: string, os: string, note: string, units: bigint}, batch: {files: %1$s.jsonl}%2$s}
                time: {column: ts}
                dimensions: [item, os]
                measures: ["SUM(units)"]
                %3$s
                """.formatted(table, tableKeys, lines);
    }

    /** So many events on a day of March 2024. */
    static String events(int day, int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> "{\"ts\": \"2024-03-%02dT10:00:00\", \"item\": \"i%d\", \"os\": \"o%d\", \"units\": 1}\n"
                        .formatted(day, n % 3, n % 2))
                .collect(Collectors.joining());
    }

    static void build(TestServer server, String table, int fromDay, int toDay)
            throws IOException, InterruptedException {
        server.run(
                "build",
                table + "_cube",
                "--from=2024-03-%02d".formatted(fromDay),
                "--to=2024-03-%02d".formatted(toDay));
    }

    static ServerAddress addUser(TestServer server, String name, String project, String role, String... more)
            throws IOException, InterruptedException {
        String[] command = Stream.concat(
                        Stream.of("users", "add", name, "--project", project, "--role", role), Stream.of(more))
                .toArray(String[]::new);
        return new ServerAddress(server.location().url(), server.run(command).strip());
    }

    static JsonNode json(ServerAddress user, String... arguments) throws IOException {
        String[] command =
                Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new);
        return new ObjectMapper().readTree(CommandResult.run(user, command).outOrThrow());
    }

    static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    static HttpResponse<String> metrics(ServerAddress user) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(user.url() + "/metrics"))
                .header("Authorization", "Bearer " + user.token()));
    }

    static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(assertion);
    }
}
