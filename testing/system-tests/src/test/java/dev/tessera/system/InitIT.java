package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.process.CommandResult;
import dev.tessera.system.harness.Hive;
import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.Kafka;
import dev.tessera.system.harness.Oracle;
import dev.tessera.system.harness.SystemTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From each kind of source to the first answer. */
@SystemTest
class InitIT {
    @Test
    void aHiveTable(InProcessServer server, Hive hive, Oracle oracle, @TempDir Path folder) throws Exception {
        oracle.execute("""
                CREATE TABLE parcels AS SELECT TIMESTAMP '2024-03-01' + to_minutes(i) AS ts, ts::DATE::VARCHAR AS dt,
                  'u' || i % 700 AS buyer, (i / 8)::DECIMAL(9,3) AS kilos, lpad((i % 3)::VARCHAR, 2, '0') AS depot
                FROM range(4000) t(i)""");
        oracle.execute("COPY parcels TO '" + folder.resolve("parcels") + "' (FORMAT parquet, PARTITION_BY dt)");
        hive.addTable("post.parcels", folder.resolve("parcels"));

        String draft = server.run("init", "post.parcels", "--metastore", hive.address());
        assertThat(draft).contains("partition: {column: dt, format: yyyy-MM-dd}", "dt: string");
        server.apply(draft);
        server.run("build", "parcels_cube");
        server.assertAgrees(
                oracle, List.of("SELECT depot, SUM(kilos), COUNT(DISTINCT buyer), MAX(ts) FROM parcels GROUP BY 1"));
        server.apply(draft.replace("depot: string", "depot: {type: string, path: depott}"));
        assertThat(server.fails("build", "parcels_cube")).contains("post.parcels has no column depott", "mean depot?");
        assertThat(server.fails("init", hive.address() + "/post.parcel")).contains("has no table post.parcel");
    }

    @Test
    void aTopic(InProcessServer server, Kafka kafka) throws Exception {
        kafka.produce(
                "taps", "{\"ts\": 1709323200000, \"client\": {\"os\": \"mac\"}, \"ms\": 2.5}\n".repeat(100) + "oops\n");

        server.apply(server.run("init", "kafka://" + kafka.address() + "/taps"));
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(server.run(
                                "sql", "SELECT ts, client_os, SUM(ms) FROM taps_cube GROUP BY 1, 2", "--format", "csv"))
                        .contains("2024-03-01 20:00:00,mac,250.0"));
        server.run("drop", "taps_cube", "--yes");
        assertThat(server.fails("init", "tpas", "--kafka", kafka.address())).contains("Topic tpas", "does not exist");
    }

    @Test
    void aProjectsUserDraftsOnlyFromAllowedSources(InProcessServer server, @TempDir Path folder) throws Exception {
        Path own =
                Files.writeString(Files.createDirectory(folder.resolve("own")).resolve("a.csv"), "k,n\na,1\n");
        Path other = Files.writeString(folder.resolve("b.csv"), "k,n\na,1\n");
        Path link = Files.createSymbolicLink(own.resolveSibling("link.csv"), other);
        server.run("projects", "allow", "drafting", folder.resolve("own").toString());
        ServerAddress builder = user(server, "build");
        String closed = Loopback.address(Loopback.freePort(0));

        assertThat(CommandResult.run(builder, "init", own.toString()).outOrThrow())
                .contains("SUM(n)");
        for (Object source : List.of(
                other, link, folder.resolve("own"), "kafka://" + closed + "/t", "thrift://" + closed + "/d.t")) {
            assertThat(CommandResult.run(builder, "init", source.toString()).err())
                    .contains("tessera projects allow");
        }
        assertThat(CommandResult.run(user(server, "read"), "init", own.toString())
                        .err())
                .contains("build");
    }

    private static ServerAddress user(InProcessServer server, String role) throws Exception {
        String token = server.run("users", "add", "drafting_" + role, "--project", "drafting", "--role", role);
        return new ServerAddress(server.location().url(), token);
    }
}
