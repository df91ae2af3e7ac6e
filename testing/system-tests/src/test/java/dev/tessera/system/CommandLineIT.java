package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.Kafka;
import dev.tessera.system.harness.SystemTest;
import dev.tessera.system.harness.TestServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Every client command against the real server. */
@SystemTest
class CommandLineIT {
    private static final String CUBE = """
            name: %1$s_cube
            tables:
              %1$s: {columns: {ts: timestamp, item: string, units: int}, %2$s}
            time: {column: ts}
            dimensions: [item]
            measures: ["SUM(units)"]
            """;
    private static final String HEADER = "ts,item,units\n";
    private static final String TEA = "2024-03-01 10:00:00,tea,2\n";

    @Test
    void aCubeFromItsFileToItsEnd(InProcessServer server) throws Exception {
        String total = "SELECT SUM(units) AS units FROM drinks";
        server.write("drinks.csv", HEADER + TEA.repeat(10));
        String file = server.write("drinks.yaml", CUBE.formatted("drinks", "batch: {files: drinks.csv}"))
                .toString();
        assertThat(server.run("apply", file, "--dry-run")).startsWith("Cube drinks_cube would be created");
        assertThat(server.run("cubes")).doesNotContain("drinks_cube");
        assertThat(server.run("apply", file)).contains("is created", "tessera build drinks_cube");
        assertThat(server.run("apply", file)).contains("is unchanged");

        server.run("build", "drinks_cube");
        assertThat(server.run("sql", total)).isEqualTo("units\n-----\n   20\n");
        assertThat(server.run("cubes")).containsPattern("drinks_cube +default +true +2024-03-01");
        assertThat(server.run("segments", "drinks_cube")).containsPattern("2024-03-01.*2024-03-02.*batch +10 ");

        server.write("drinks.csv", HEADER + TEA);
        assertThat(server.fails("build", "drinks_cube")).contains("2024-03-01");
        assertThat(server.run("reconciliation", "drinks_cube"))
                .contains("held back")
                .containsPattern(" 10 +1\n");
        server.run("build", "drinks_cube", "--force");
        assertThat(server.run("sql", total, "--format", "json")).isEqualTo("[{\"units\":2}]\n");
        server.run("rollback", "drinks_cube", "--from", "2024-03-01", "--to", "2024-03-02");
        assertThat(server.run("sql", total, "--format", "csv")).isEqualTo("units\n20\n");

        server.run("disable", "drinks_cube");
        assertThat(server.fails("sql", total)).contains("drinks");
        server.run("enable", "drinks_cube");
        assertThat(server.run("sql", total)).contains("20");

        server.run("drop", "drinks_cube", "--yes");
        assertThat(server.run("gc")).startsWith("Files deleted");
        assertThat(server.fails("segments", "drinks_cube")).contains("drinks_cube");
    }

    @Test
    void aFailedJobIsInspectedAndRetried(InProcessServer server) throws Exception {
        server.write("typos.csv", HEADER + TEA.replace(",2", ",2x"));
        server.apply(CUBE.formatted("typos", "batch: {files: typos.csv}"));

        String job = server.run("build", "typos_cube", "--no-wait").strip();
        assertThat(server.fails("jobs", "wait", job)).contains("typos.csv", "units", "2x");
        assertThat(server.run("jobs", "--cube", "typos_cube")).containsPattern(job + " +typos_cube +build +failed");
        assertThat(server.run("jobs", "show", job)).contains("failed", "2x");
        assertThat(server.run("jobs", "log", job)).isNotBlank();

        server.write("typos.csv", HEADER + TEA);
        server.run("jobs", "retry", job);
        assertThat(server.run("sql", "SELECT item FROM typos_cube GROUP BY 1")).contains("tea");
        assertThat(server.fails("jobs", "cancel", "987654321")).contains("987654321");
    }

    @Test
    void aStreamIsStoppedAndStartedAndKeepsItsRejects(InProcessServer server, Kafka kafka) throws Exception {
        String event = "{\"ts\": \"2024-03-01T10:00:00\", \"item\": \"tea\", \"units\": 1}\n";
        kafka.produce("ticks", event + "no \033[2J JSON\n");
        assertThat(server.apply(CUBE.formatted("ticks", "stream: {kafka: '" + kafka.address() + "', topic: ticks}")))
                .contains("Its stream is running.");
        awaitStatus(server, "running +1 +0 +1 ");
        assertThat(server.run("rejects", "ticks_cube"))
                .contains("no \\u001b[2J JSON")
                .doesNotContain("\033");

        assertThat(server.run("stream", "stop", "ticks_cube")).contains("stopped");
        kafka.produce("ticks", event);
        server.run("stream", "start", "ticks_cube");
        awaitStatus(server, "running +2 +0 +1 ");
        server.run("drop", "ticks_cube", "--yes");
    }

    private static void awaitStatus(TestServer server, String pattern) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() ->
                        assertThat(server.run("stream", "status", "ticks_cube")).containsPattern(pattern));
    }
}
