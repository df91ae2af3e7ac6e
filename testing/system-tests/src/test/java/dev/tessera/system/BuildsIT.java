package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.ApiClient;
import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.Kafka;
import dev.tessera.system.harness.LaunchedServer;
import dev.tessera.system.harness.Oracle;
import dev.tessera.system.harness.SystemTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Replacement, rollback, jobs and changes to a live cube. */
@SystemTest
class BuildsIT {
    private static final String FROM = "--from=2024-03-01";
    private static final String TO = "--to=2024-03-02";

    private final InProcessServer server;

    BuildsIT(InProcessServer server) {
        this.server = server;
    }

    @Test
    void aHalfLoadedDayIsHeldBackAndAForcedOneCanBeRolledBack(Kafka kafka) throws Exception {
        kafka.produce("half", Sales.events("2024-03-01", 0, 100));
        server.write("half.jsonl", Sales.events("2024-03-01", 0, 40));
        server.apply(Sales.cube(
                "half", "batch: {files: half.jsonl}, stream: {kafka: \"" + kafka.address() + "\", topic: half}"));

        assertThat(server.fails("build", "half_cube", FROM, TO))
                .contains("2024-03-01", "40 rows in place of 100", "--force");
        assertThat(Sales.rows(server, "half")).isEqualTo(100);
        JsonNode report = server.json("reconciliation", "half_cube").get(0);
        assertThat(report.path("published").asBoolean()).isFalse();
        assertThat(report.path("values").get(1).toString())
                .isEqualTo("{\"name\":\"SUM(units)\",\"replaced\":4950,\"built\":780}");

        server.run("build", "half_cube", FROM, TO, "--force");
        kafka.produce("half", Sales.events("2024-03-01", 100, 101));
        await().untilAsserted(() -> assertThat(server.answer("SELECT COUNT(*) FROM half")
                        .path("warnings")
                        .toString())
                .contains("late"));
        assertThat(Sales.rows(server, "half")).isEqualTo(40);
        server.run("merge", "half_cube");
        server.run("gc");
        server.run("rollback", "half_cube", FROM, TO);
        assertThat(Sales.rows(server, "half")).isEqualTo(101);
        assertThat(server.run("reconciliation", "half_cube")).contains("rolled back");
    }

    @Test
    void aSumPast38DigitsFailsMergeQueryAndBuildAndLosesNothing() throws Exception {
        String large = "6" + "0".repeat(37);
        String row = "{\"ts\": \"2024-03-0%dT10:00:00\", \"item\": \"i\", \"units\": " + large + "}\n";
        server.write("huge.jsonl", row.formatted(1) + row.formatted(2));
        server.apply(Sales.cube("huge", "batch: {files: huge.jsonl}").replace("bigint", "'decimal(38,0)'"));
        server.run("build", "huge_cube");

        assertThat(server.fails("merge", "huge_cube", FROM, "--to=2024-03-03"))
                .contains("SUM(units)", "2024-03-01", "38 digits");
        assertThat(server.fails("sql", "SELECT SUM(units) FROM huge")).contains("38 digits");
        server.write("huge.jsonl", row.formatted(1).repeat(2));
        assertThat(server.fails("build", "huge_cube", FROM, TO)).contains("38 digits");

        assertThat(server.json("segments", "huge_cube")).hasSize(2);
        assertThat(server.run("sql", "SELECT SUM(units) FROM huge WHERE ts < '2024-03-02'"))
                .contains(large);
    }

    @Test
    void lateEventsCanBeAppended(Kafka kafka) throws Exception {
        kafka.produce("tardy", Sales.events("2024-03-01", 0, 10));
        server.write("tardy.jsonl", Sales.events("2024-03-01", 0, 12));
        server.apply(Sales.cube(
                        "tardy",
                        "batch: {files: tardy.jsonl}, stream: {kafka: \"" + kafka.address() + "\", topic: tardy}")
                + "late: append\n");
        server.run("build", "tardy_cube");
        assertThat(Sales.rows(server, "tardy")).isEqualTo(12);

        kafka.produce("tardy", Sales.events("2024-03-01", 12, 15));
        await().untilAsserted(() -> assertThat(Sales.rows(server, "tardy")).isEqualTo(15));
        server.run("merge", "tardy_cube", FROM, TO);
        assertThat(Sales.rows(server, "tardy")).isEqualTo(15);
        server.run("rollback", "tardy_cube", FROM, TO);
        assertThat(Sales.rows(server, "tardy")).isEqualTo(13);

        server.run("stream", "stop", "tardy_cube");
        kafka.produce("tardy", Sales.events("2024-03-01", 15, 16));
        assertThat(server.fails("build", "tardy_cube")).contains("not caught up");
    }

    @Test
    void aDayWhoseSourceVanishedIsKeptAndAnEmptyDayIsNoGap() throws Exception {
        server.write("holes.jsonl", Sales.events("2024-03-01", 0, 5) + Sales.events("2024-03-03", 0, 5));
        server.apply(Sales.cube("holes", "batch: {files: holes.jsonl}"));
        server.run("build", "holes_cube");
        assertThat(server.answer("SELECT COUNT(*) FROM holes").path("warnings")).isEmpty();

        server.write("holes.jsonl", Sales.events("2024-03-03", 0, 6));
        assertThat(server.fails("build", "holes_cube", FROM, "--to=2024-03-04"))
                .contains("2024-03-01", "0 rows in place of 5");
        assertThat(Sales.rows(server, "holes")).isEqualTo(11);
        server.run("build", "holes_cube", FROM, TO, "--force");
        assertThat(Sales.rows(server, "holes")).isEqualTo(6);
        assertThat(server.fails("build", "holes_cube", "--from=2024-03-01T05:00:00"))
                .contains("2024-03-01 or 2024-03-02");
    }

    @Test
    void aFailedBuildChangesNothingAndCanBeRetried() throws Exception {
        server.write("typo.jsonl", Sales.events("2024-03-01", 0, 3) + "{\"ts\": \"2024-03-02\", \"units\": \"12x\"}\n");
        server.apply(Sales.cube("typo", "batch: {files: typo.jsonl}"));
        assertThat(server.fails("build", "typo_cube")).contains("typo.jsonl", "4", "units", "12x");
        assertThat(server.json("segments", "typo_cube")).isEmpty();
        assertThat(server.json("rejects", "typo_cube")).hasSize(1);
        String failed =
                server.api().get("/jobs?cube=typo_cube").get(0).path("id").asText();

        server.run("build", "typo_cube", "--max-rejects=1");
        assertThat(server.json("rejects", "typo_cube").get(0).path("record").asText())
                .contains("12x");
        assertThat(server.json("health", "typo_cube").findValuesAsText("kind")).contains("skipped_rows");
        assertThat(server.api()
                        .post("/jobs/" + failed + "/cancel", ApiClient.body())
                        .path("state")
                        .asText())
                .isEqualTo("cancelled");

        server.write("typo.jsonl", Sales.events("2024-03-01", 0, 4));
        server.run("jobs", "retry", failed);
        assertThat(Sales.rows(server, "typo")).isEqualTo(4);
        assertThat(server.json("health", "typo_cube").findValuesAsText("kind")).containsExactly("drift");
        assertThat(server.fails("jobs", "retry", failed)).contains("succeeded");
    }

    @Test
    void aLiveCubeGainsFieldsAndCuboids() throws Exception {
        Path source = server.write("living.jsonl", Sales.events("2024-03-01", 0, 50));
        String cube = Sales.cube("living", "batch: {files: living.jsonl}");
        server.apply(cube);
        server.run("build", "living_cube");
        String wider = cube.replace("dimensions: [item]", "dimensions: [item, units]");
        assertThat(server.apply(wider)).contains("2024-03-01");
        assertThat(Sales.rows(server, "living")).isEqualTo(50);
        assertThat(server.fails("sql", "--source=off", "SELECT units FROM living GROUP BY 1"))
                .contains("2024-03-01");
        server.run("build", "living_cube", "--stale");
        assertThat(server.answer("SELECT item FROM living GROUP BY 1")
                        .at("/stats/rows_scanned")
                        .asLong())
                .isEqualTo(50);

        Files.delete(source);
        server.apply(wider + "cuboids: {include: [[item]]}\n");
        await().untilAsserted(() -> assertThat(server.answer("SELECT item FROM living GROUP BY 1")
                        .at("/stats/rows_scanned")
                        .asLong())
                .isEqualTo(3));

        Path filtered = server.write("filtered.yaml", wider + "where: units > 1\n");
        assertThat(server.fails("apply", filtered.toString())).contains("--rebuild");
        server.run("disable", "living_cube");
        assertThat(server.fails("sql", "SELECT COUNT(*) FROM living")).contains("living");
        server.run("enable", "living_cube");
        assertThat(Sales.rows(server, "living")).isEqualTo(50);
    }

    @Test
    void aBackfillResumesAfterACrashAndDropLeavesNothing(LaunchedServer launched, Oracle oracle) throws Exception {
        oracle.execute(
                "CREATE TABLE sales AS SELECT TIMESTAMP '2022-01-01' + to_minutes(i * 10) AS ts, 'i' || i % 7 AS item, 'b' || i % 999 AS buyer, i AS units FROM range(86400) t(i)");
        launched.apply(Sales.cube(
                "sales", "batch: {files: " + oracle.export("FROM sales", "sales.parquet", "FORMAT parquet") + "}"));
        String job = launched.api()
                .post("/cubes/sales_cube/build", ApiClient.body())
                .path("id")
                .asText();
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> !launched.api().get("/cubes/sales_cube/segments").isEmpty());
        launched.kill();
        launched.start();

        await().atMost(Duration.ofMinutes(2))
                .until(() -> launched.api()
                        .get("/jobs/" + job)
                        .path("state")
                        .asText()
                        .equals("succeeded"));
        assertThat(launched.api().get("/jobs/" + job).path("rows").asLong()).isLessThan(86_400);
        assertThat(launched.api().get("/cubes/sales_cube/reconciliation").findValuesAsText("replaced"))
                .doesNotContain("144");
        launched.assertAgrees(
                oracle, List.of("SELECT item, COUNT(*), SUM(units), COUNT(DISTINCT buyer) FROM sales GROUP BY 1"));

        launched.run("drop", "sales_cube", "--yes");
        launched.run("gc");
        try (Stream<Path> files = Files.walk(launched.home().resolve("store"))) {
            assertThat(files.filter(Files::isRegularFile)).isEmpty();
        }
    }
}
