package dev.tessera.system.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A server, driven as its users drive it: by the command line and over HTTP. */
public abstract class TestServer implements AutoCloseable {
    private static final Pattern ORDERED = Pattern.compile("ORDER BY [^)]*$");

    final Path folder;

    TestServer(Path folder) {
        this.folder = folder;
    }

    public abstract ServerAddress location();

    @Override
    public abstract void close() throws IOException;

    public final int postgresPort() {
        return ServerAddress.postgresPort(folder.resolve("home"));
    }

    /** Runs a command that must succeed, and returns its output. */
    public String run(String... arguments) throws IOException, InterruptedException {
        return CommandResult.run(location(), arguments).outOrThrow();
    }

    /** Runs a command that must fail, and returns its message. */
    public final String fails(String... arguments) {
        CommandResult result = CommandResult.run(location(), arguments);
        assertThat(result.exitCode()).as("the exit code after %s", result.out()).isNotZero();
        return result.err();
    }

    /** Runs a command with {@code --json}. */
    public final JsonNode json(String... arguments) throws IOException, InterruptedException {
        return new ObjectMapper()
                .readTree(run(
                        Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new)));
    }

    /** Writes a file into the folder that cube files are applied from. */
    public final Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    public final String apply(String cube) throws IOException, InterruptedException {
        return run("apply", write("cube.yaml", cube).toString());
    }

    public final ApiClient api() {
        return new ApiClient(location());
    }

    /** The whole answer, caches bypassed; a refusal is thrown. */
    public final JsonNode answer(String sql) {
        JsonNode answer = api().post("/sql", ApiClient.body().put("sql", sql).put("cache", false));
        assertThat(answer.get("error")).as(sql).isNull();
        return answer;
    }

    /** A query that ends in ORDER BY must order totally, and is compared in order. */
    public final void assertAgrees(Oracle oracle, List<String> queries) throws SQLException {
        for (String sql : queries) {
            ResultRows.of(answer(sql).path("rows"))
                    .assertMatches(oracle.query(sql), ORDERED.matcher(sql).find(), sql);
        }
    }

    /** Waits for a stream to catch up. */
    public final void awaitAgreement(Oracle oracle, List<String> queries) {
        await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(() -> assertAgrees(oracle, queries));
    }
}
