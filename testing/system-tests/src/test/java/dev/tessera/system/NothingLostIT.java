package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.Kafka;
import dev.tessera.system.harness.SystemTest;
import dev.tessera.testing.MovableClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data goes only when someone asks for that. */
@SystemTest
class NothingLostIT {
    private static final Duration PAUSE = Duration.ofMillis(100);

    @Test
    void aChangeThatDiscardsDataNamesItAndNeedsConsent(InProcessServer server) throws Exception {
        Path source = server.write("asked.jsonl", Sales.events("2024-03-01", 0, 3) + Sales.events("2024-03-02", 0, 4));
        String cube = Sales.cube("asked", "batch: {files: asked.jsonl}");
        server.apply(cube);
        server.run("build", "asked_cube");
        server.run("build", "asked_cube");
        assertThat(server.run("apply", file(server, cube), "--rebuild")).contains("unchanged");

        String shorter = file(server, cube + "retention: 1d\n");
        assertThat(server.run("apply", shorter, "--dry-run")).contains("7 rows of 2024-03-01 to 2024-03-03", "--yes");
        assertThat(server.fails("apply", shorter)).contains("7 rows of 2024-03-01 to 2024-03-03", "--yes");
        assertThat(Sales.rows(server, "asked")).isEqualTo(7);
        server.run("apply", shorter, "--yes");
        server.run("gc");
        assertThat(Sales.rows(server, "asked")).isZero();
        assertThat(server.fails("apply", file(server, cube + "retention: 1d\ngrace: 0\n")))
                .contains("7 rows", "could bring back");
        server.apply(cube);
        assertThat(Sales.rows(server, "asked")).isEqualTo(7);

        assertThat(server.fails("apply", file(server, cube + "grace: 0\n")))
                .contains("rollback of 2024-03-01 to 2024-03-03", "7 rows");
        String narrower = file(server, cube.replace("\"SUM(units)\", ", ""));
        assertThat(server.json("apply", narrower, "--dry-run").path("discards")).isEmpty();
        Files.delete(source);
        assertThat(server.fails("apply", narrower)).contains("`SUM(units)` in 7 rows", "--yes");

        String filtered = file(server, cube + "where: units > 1\n");
        assertThat(server.fails("apply", filtered)).contains("all data", "7 rows", "--rebuild");
        server.run("apply", filtered, "--yes");
        assertThat(server.json("segments", "asked_cube")).isEmpty();
    }

    @Test
    void lateEventsAreHeldUntilABuildHasThemOrTheyAreDropped(InProcessServer server, Kafka kafka) throws Exception {
        kafka.produce("waiting", Sales.events("2024-03-01", 0, 100));
        server.write("waiting.jsonl", Sales.events("2024-03-01", 0, 100));
        server.apply(Sales.cube(
                        "waiting",
                        "batch: {files: waiting.jsonl}, stream: {kafka: \"" + kafka.address() + "\", topic: waiting}")
                + "grace: 0\n");
        server.run("build", "waiting_cube");
        kafka.produce("waiting", Sales.events("2024-03-01", 100, 102));
        server.run("build", "waiting_cube");
        server.run("gc");
        assertThat(server.json("late", "waiting_cube").findValuesAsText("events"))
                .containsExactly("2");
        assertThat(server.answer("SELECT COUNT(*) FROM waiting")
                        .path("warnings")
                        .toString())
                .contains("late");

        server.write("waiting.jsonl", Sales.events("2024-03-01", 0, 102));
        server.run("build", "waiting_cube");
        assertThat(server.json("late", "waiting_cube")).isEmpty();

        kafka.produce("waiting", Sales.events("2024-03-01", 102, 103));
        await().untilAsserted(
                        () -> assertThat(server.json("late", "waiting_cube")).hasSize(1));
        assertThat(server.fails("late", "waiting_cube", "--drop")).contains("1 late event of 2024-03-01", "--yes");
        server.run("late", "waiting_cube", "--drop", "--yes");
        assertThat(server.answer("SELECT COUNT(*) FROM waiting").path("warnings"))
                .isEmpty();
        assertThat(Sales.rows(server, "waiting")).isEqualTo(102);
    }

    @Test
    void aClockThatLeapsAYearAheadCostsNeitherDataNorTheSchedule(@TempDir Path folder) throws Exception {
        Instant now = Instant.parse("2024-03-03T01:00:00Z");
        MovableClock clock = new MovableClock(now);
        try (InProcessServer server = start(folder, clock)) {
            server.write("leap.jsonl", Sales.events("2024-03-01", 0, 5));
            server.apply(Sales.cube("leap", "batch: {files: leap.jsonl}")
                    + "retention: 30d\ngrace: 0\nschedule: {cron: \"0 2 * * *\"}\n");
            server.run("build", "leap_cube");
            clock.set(now.plus(Duration.ofDays(365)));
            await().untilAsserted(() -> assertThat(jobs(server)).hasSize(2));
            server.run("gc");
        }
        try (InProcessServer server = start(folder, clock)) {
            server.run("gc");
            assertThat(Sales.rows(server, "leap")).isEqualTo(5);

            server.write("leap.jsonl", Sales.events("2024-03-01", 0, 5) + Sales.events("2024-03-02", 0, 2));
            clock.set(now.plus(Duration.ofMinutes(61)));
            await().untilAsserted(() -> assertThat(Sales.rows(server, "leap")).isEqualTo(7));
            await().untilAsserted(() ->
                    assertThat(jobs(server).path(0).path("created").asText()).startsWith("2024-03-03"));
        }
    }

    @Test
    void anOlderCatalogThatIsPutBackDeletesNothingUntilItClaimsTheStore(@TempDir Path folder) throws Exception {
        MovableClock clock = new MovableClock(Instant.parse("2024-03-03T01:00:00Z"));
        Path catalog = folder.resolve("home/catalog.db");
        try (InProcessServer server = start(folder, clock)) {
            server.write("back.jsonl", Sales.events("2024-03-01", 0, 5));
            server.apply(Sales.cube("back", "batch: {files: back.jsonl}"));
        }
        byte[] older = Files.readAllBytes(catalog);
        try (InProcessServer server = start(folder, clock)) {
            server.run("build", "back_cube");
        }
        byte[] later = Files.readAllBytes(catalog);

        Files.write(catalog, older);
        try (InProcessServer server = start(folder, clock)) {
            assertThat(server.fails("gc")).contains("older one that was put back", "gc --claim");
            assertThat(server.json("health").findValuesAsText("kind")).contains("shared_store");
        }
        Files.write(catalog, later);
        try (InProcessServer server = start(folder, clock)) {
            server.run("gc", "--claim");
            assertThat(server.answer("SELECT COUNT(DISTINCT buyer) FROM back")
                            .at("/rows/0/0")
                            .asInt())
                    .isEqualTo(5);
            assertThat(server.json("health").findValuesAsText("kind")).doesNotContain("shared_store");
        }
    }

    private static InProcessServer start(Path folder, MovableClock clock) throws IOException {
        return new InProcessServer(
                folder, settings -> InProcessServer.withTime(settings, clock, new ScheduledBuild.Pauses(PAUSE, PAUSE)));
    }

    private static JsonNode jobs(InProcessServer server) {
        return server.api().get("/jobs");
    }

    private static String file(InProcessServer server, String cube) throws IOException {
        return server.write("asked.yaml", cube).toString();
    }
}
