package dev.tessera.realtime;

import static dev.tessera.realtime.TestTopic.sales;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.kafka.KafkaSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logs that lose their end, and have grown past the stream's offset again before any task looks. */
class LogTruncationIT extends StreamFixture {
    private final int port = Loopback.freePort(0);

    @TempDir
    Path folder;

    private KafkaSandbox broker;

    @BeforeEach
    void readTwentySalesAndBackUpTheFirstTen() throws IOException {
        broker = KafkaSandbox.start(port, folder);
        topic = new TestTopic(topic.name(), Map.of("bootstrap.servers", broker.address()));
        topic.create(1, Map.of());
        topic.send(0, sales(0, 10));
        broker.close();
        copy(folder.resolve("data"), folder.resolve("backup"));
        broker = KafkaSandbox.start(port, folder);
        topic.send(0, sales(10, 20));
        createAndRun();
        expectSales(20);
    }

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    /** As after an unclean election: the cluster goes on with a later epoch, and a log that lacks the last records. */
    @Test
    void aLeaderWithAShorterLogIsFoundByItsEpoch() throws IOException {
        server.ledger.stop(cubeId);
        restore(topic.name() + "-0");
        topic.send(0, sales(20, 50));

        assertThatThrownBy(() -> server.ledger.start(cubeId, new StartOptions("latest", false)))
                .hasMessageContaining("cut back to offset 10");
        run(StartOptions.DEFAULT, 1);
        awaitError("partition 0 was cut back to offset 10 after it was read up to 20", "--accept-loss");
        assertThat(status().state()).isEqualTo(StreamState.FAILED);
        assertThat(status().accepted()).isEqualTo(20);

        run(new StartOptions(null, true), 1);
        expectSales(50);
    }

    /** The restored cluster comes to the very epoch that the stream has saved. */
    @Test
    void aClusterRestoredFromABackupIsFoundByTheLastRecord() throws IOException {
        server.ledger.stop(cubeId);
        restore("");
        topic.send(0, sales(20, 50));

        run(StartOptions.DEFAULT, 1);
        awaitError("partition 0 was cut back after it was read up to 20", "--from WHERE");
        assertThat(status().accepted()).isEqualTo(20);

        run(new StartOptions(advisedTime(), false), 1);
        expectSales(50);
    }

    @Test
    void newRecordsCountInARestoredLogThatIsStillShorter() throws IOException {
        server.ledger.stop(cubeId);
        restore("");
        topic.send(0, sales(20, 25));

        run(new StartOptions(advisedTime(), true), 1);
        expectSales(25);
    }

    @Test
    void newRecordsWithOldTimestampsAreNotSkippedUnasked() throws IOException {
        server.ledger.stop(cubeId);
        restore("");
        topic.send(0, Instant.now().minus(Duration.ofHours(1)), sales(20, 50));

        assertThatThrownBy(() -> server.ledger.start(cubeId, new StartOptions(null, true)))
                .hasMessageContaining("--from WHERE");
        run(new StartOptions("latest", true), 1);
        topic.send(0, sales(50, 55));
        expectSales(25);
    }

    @Test
    void skippedRecordsStaySkippedAfterATruncation() throws IOException {
        server.ledger.stop(cubeId);
        topic.send(0, sales(100, 110));
        broker.close();
        MoreFiles.deleteRecursively(folder.resolve("backup"));
        copy(folder.resolve("data"), folder.resolve("backup"));
        broker = KafkaSandbox.start(port, folder);
        topic.send(0, sales(110, 120));
        server.ledger.start(cubeId, new StartOptions("latest", false));
        restore(topic.name() + "-0");
        topic.send(0, sales(20, 50));

        run(StartOptions.DEFAULT, 1);
        awaitError("partition 0 was cut back to offset 30 after it was read up to 40", "--accept-loss");
        run(new StartOptions(null, true), 1);
        expectSales(50);
    }

    @Test
    void aStreamGoesOnWithoutAPartitionThatTheBackupLacks() throws IOException {
        server.ledger.stop(cubeId);
        topic.grow(2);
        topic.send(1, sales(20, 25));
        run(StartOptions.DEFAULT, 1);
        expectSales(25);
        server.ledger.stop(cubeId);
        restore("");
        topic.send(0, sales(25, 30));

        run(new StartOptions(advisedTime(), true), 1);
        expectSales(30);
    }

    private void restore(String part) throws IOException {
        broker.close();
        MoreFiles.deleteRecursively(folder.resolve("data").resolve(part));
        copy(folder.resolve("backup").resolve(part), folder.resolve("data").resolve(part));
        broker = KafkaSandbox.start(port, folder);
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }
}
