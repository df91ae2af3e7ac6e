package dev.tessera.realtime;

import static dev.tessera.realtime.TestTopic.sale;
import static dev.tessera.realtime.TestTopic.sales;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.ingest.row.Reject;
import dev.tessera.realtime.kafka.KafkaTopic;
import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.kafka.KafkaSandbox;
import dev.tessera.store.stream.StreamTables;
import dev.tessera.testing.Certificates;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What topics and brokers do in real life. */
class KafkaCasesIT extends StreamFixture {
    @Test
    void transactionsCountOnlyOnceCommitted() {
        topic.create(1, Map.of());
        createAndRun();
        try (KafkaProducer<byte[], byte[]> producer = topic.producer(Map.of("transactional.id", topic.name()))) {
            producer.initTransactions();
            begin(producer, sales(0, 10));
            producer.commitTransaction();
            begin(producer, sales(10, 20));
            producer.abortTransaction();
            begin(producer, sales(20, 25));
            expectSales(10);
            assertThat(status().lag()).isZero();

            producer.commitTransaction();
            eventually().until(() -> status().accepted() == 15);
            expectSales(15);
            begin(producer, sales(30, 40));
            producer.abortTransaction();
        }
        eventually().until(() -> offset() == 39);
        expectSales(15);
        assertThat(status().lag()).isZero();
    }

    @Test
    void gapsFromCompactionAreNormal() {
        topic.create(1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        try (KafkaProducer<byte[], byte[]> producer = topic.producer(Map.of())) {
            for (List<byte[]> values : List.of(sales(0, 10), sales(5, 10), sales(10, 11))) {
                long now = System.currentTimeMillis();
                eventually().until(() -> System.currentTimeMillis() > now + 2);
                topic.send(producer, values.stream().map(value -> new ProducerRecord<>(topic.name(), value, value)));
            }
        }
        eventually().until(() -> recordsInTopic() == 11);
        createAndRun();
        expectSales(11);
        assertThat(status()).isEqualTo(new StreamStatus(StreamState.RUNNING, null, 11, 0, 0, 0, 0L));
    }

    @Test
    void badRecordsAreRejectedWithPositionAndReason() {
        topic.create(1, Map.of());
        byte[] badText = sale("2024-03-01T10:00:00", "xx");
        badText[badText.length - 15] = (byte) 0xFF;
        topic.send(
                0,
                Arrays.asList(
                        sale("2024-03-01T10:00:00", "first"),
                        null,
                        new byte[0],
                        "{\"ts\": \"2024".getBytes(UTF_8),
                        badText,
                        sale("2024-03-01T10:00:00", "x".repeat(16 << 20)),
                        ("{\"a\":" + "[".repeat(5000) + "]".repeat(5000) + "}").getBytes(UTF_8),
                        sale("2999-01-01T00:00:00", "early"),
                        "{\"item\": \"nul \\u0000\"}".getBytes(UTF_8),
                        sale("2024-03-01T10:00:00", "last")));
        createAndRun();

        expectSales(2);
        assertThat(status().rejected()).isEqualTo(8);
        Map<String, Reject> rejects =
                server.ledger.rejects(cubeId).stream().collect(Collectors.toMap(Reject::position, reject -> reject));
        List<String> reasons = List.of("tombstone", "empty", "JSON", "UTF-8", "larger", "nesting", "ahead", "ts");
        for (int offset = 1; offset <= reasons.size(); offset++) {
            Reject reject = rejects.get(topic.name() + " partition 0 offset " + offset);
            assertThat(reject.reason()).contains(reasons.get(offset - 1));
            assertThat(reject.record()).hasSizeLessThan(5000);
        }
    }

    @Test
    void onlyTheLatestRejectsAreKeptButAllAreCounted() {
        topic.create(1, Map.of());
        createAndRun();
        for (int count : new int[] {1500, 300}) {
            topic.send(0, Collections.nCopies(count, "bad".getBytes(UTF_8)));
            assertThat(server.ledger.awaitCaughtUp(cubeId, Duration.ofSeconds(60)))
                    .isTrue();
        }
        assertThat(status().rejected()).isEqualTo(1800);
        assertThat(server.ledger.rejects(cubeId).stream().map(Reject::position))
                .hasSize(StreamTables.KEPT_REJECTS)
                .startsWith(topic.name() + " partition 0 offset 800")
                .endsWith(topic.name() + " partition 0 offset 1799");
    }

    @Test
    void aMissingTopicIsAwaitedAndNewPartitionsAreReadFromTheirStart() {
        create(model("", BY_ITEM));
        run(StartOptions.DEFAULT, 2);
        awaitError("does not exist");
        assertThat(status().state()).isEqualTo(StreamState.STALLED);

        topic.create(1, Map.of());
        topic.send(0, sales(0, 10));
        expectSales(10);
        eventually().until(() -> server.ledger.state(cubeId) == StreamState.RUNNING);

        topic.grow(3);
        topic.send(1, sales(10, 20));
        topic.send(2, sales(20, 30));
        expectSales(30);
    }

    @Test
    void retentionPassingTheOffsetStopsTheStreamUntilTheLossIsAccepted() {
        topic.create(1, Map.of());
        topic.send(0, sales(0, 10));
        createAndRun();
        expectSales(10);
        server.ledger.stop(cubeId);
        topic.send(0, sales(10, 30));
        assertThat(status()).isEqualTo(new StreamStatus(StreamState.STOPPED, null, 10, 0, 0, 0, 20L));
        topic.deleteBefore(25);

        run(StartOptions.DEFAULT, 1);
        assertThat(jobs.get(1).join().isSuccess()).isTrue();
        assertThat(status().state()).isEqualTo(StreamState.FAILED);
        assertThat(status().error()).contains("offsets 10 to 24 of partition 0", "--accept-loss");
        assertThatThrownBy(() -> server.ledger.start(cubeId, StartOptions.DEFAULT))
                .hasMessageContaining("10 to 24");

        run(new StartOptions(null, true), 1);
        expectSales(15);
    }

    @Test
    void aRecreatedTopicStopsTheStreamUntilAPlaceIsNamed() {
        topic.create(1, Map.of());
        topic.send(0, sales(0, 10));
        createAndRun();
        expectSales(10);

        topic.delete();
        topic.create(1, Map.of());
        topic.send(0, sales(10, 40));
        awaitError("re-created", "--from earliest");
        assertThat(status().state()).isEqualTo(StreamState.FAILED);
        assertThat(status().accepted()).isEqualTo(10);

        run(new StartOptions("earliest", false), 1);
        expectSales(40);
    }

    @Test
    void aMirrorIsReadFromTheAdvisedTime() {
        Instant sent = Instant.ofEpochMilli(System.currentTimeMillis() - 60_000);
        topic.create(1, Map.of());
        topic.send(0, sent, sales(0, 10));
        createAndRun();
        expectSales(10);

        TestTopic mirror = moveToMirror();
        mirror.send(0, sent, sales(3, 10));
        mirror.send(0, sent.plusMillis(1), sales(10, 25));
        awaitError("not the one that the stream has read", "--from " + sent.plusMillis(1));
        run(new StartOptions(advisedTime(), false), 1);
        expectSales(25);
    }

    @Test
    void aMirrorWithTheSameOffsetsNeedsNoPlace() {
        Instant sent = Instant.now();
        topic.create(1, Map.of());
        topic.send(0, sent, sales(0, 10));
        createAndRun();
        expectSales(10);

        moveToMirror().send(0, sent, sales(0, 25));
        awaitError("not the one that the stream has read");
        run(new StartOptions(null, true), 1);
        expectSales(25);
    }

    @Test
    void aTopicThatGainsAnIdIsReadOnButAnotherIsNot() {
        topic.create(2, Map.of());
        topic.send(0, sales(0, 10));
        createAndRun();
        expectSales(10);
        forgetTopicId();
        topic.send(0, sales(10, 15));
        topic.send(1, sales(15, 20));
        run(StartOptions.DEFAULT, 2);
        eventually().until(() -> status().accepted() >= 20);
        expectSales(20);

        forgetTopicId();
        moveToMirror().send(0, sales(0, 30));
        run(StartOptions.DEFAULT, 1);
        awaitError("not the one that the stream has read");
        assertThat(status().accepted()).isEqualTo(20);
    }

    @Test
    void aStreamStartsAtLatestAndNeverGoesBack() {
        topic.create(1, Map.of());
        topic.send(0, sales(0, 10));
        create(model(", start: latest", BY_ITEM));
        run(StartOptions.DEFAULT, 1);
        topic.send(0, sales(10, 15));
        expectSales(5);

        assertThatThrownBy(() -> server.ledger.start(cubeId, new StartOptions("earliest", false)))
                .hasMessageContaining("twice");
        assertThatThrownBy(() -> server.ledger.start(cubeId, new StartOptions("soon", false)))
                .hasMessageContaining("earliest, latest or a time");
    }

    @Test
    void aStreamStartsAtATime() {
        topic.create(2, Map.of());
        long noon = Instant.parse("2024-03-01T12:00:00Z").toEpochMilli();
        List<byte[]> sales = sales(0, 20);
        try (KafkaProducer<byte[], byte[]> producer = topic.producer(Map.of())) {
            topic.send(
                    producer,
                    IntStream.range(0, 20)
                            .mapToObj(index -> new ProducerRecord<>(
                                    topic.name(), index < 5 ? 0 : 1, noon + index - 13, null, sales.get(index))));
        }
        create(model("", BY_ITEM));
        run(new StartOptions("2024-03-01 12:00", false), 1);
        expectSales(7);
    }

    @Test
    void aBrokerThatIsDownShowsInTheStatusAndIsWaitedOut(@TempDir Path folder) {
        int port = Loopback.freePort(0);
        try (KafkaSandbox own = KafkaSandbox.start(port, folder)) {
            topic = new TestTopic(topic.name(), Map.of("bootstrap.servers", own.address()));
            topic.create(1, Map.of());
            topic.send(0, sales(0, 10));
            createAndRun();
            expectSales(10);
        }
        String down = "Kafka at 127.0.0.1:" + port + " does not answer";
        assertThat(status()).isEqualTo(new StreamStatus(StreamState.STALLED, down, 10, 0, 0, 0, null));
        try (KafkaSandbox again = KafkaSandbox.start(port, folder)) {
            new TestTopic(topic.name(), Map.of("bootstrap.servers", again.address())).send(0, sales(10, 20));
            expectSales(20);
        }
    }

    @Test
    void saslOverTlsWorksAndSecretsStayHidden(@TempDir Path folder) throws Exception {
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"me\" password=";
        Map<String, String> client = new HashMap<>(Map.of(
                "security.protocol", "SASL_SSL",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", login + "\"open-sesame\";",
                "ssl.truststore.location",
                        Certificates.writeKeyStore(
                                        folder.resolve("keys.p12"), "store-secret", "-ext", "SAN=ip:127.0.0.1")
                                .toString(),
                "ssl.truststore.password", "store-secret"));
        Map<String, String> broker = Map.of(
                "listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
                "inter.broker.listener.name", "PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "listener.name.plaintext.plain.sasl.jaas.config", login + "\"open-sesame\" user_me=\"open-sesame\";",
                "ssl.keystore.location", client.get("ssl.truststore.location"),
                "ssl.keystore.password", "store-secret",
                "ssl.truststore.location", client.get("ssl.truststore.location"),
                "ssl.truststore.password", "store-secret");
        Function<String, CubeModel> withPassword = password -> {
            client.put("sasl.jaas.config", login + password + ";");
            return model(", properties: " + server.json.text(client), BY_ITEM);
        };
        try (KafkaSandbox secure = KafkaSandbox.start(Loopback.freePort(0), folder, broker)) {
            Map<String, Object> settings = new HashMap<>(client);
            settings.put("bootstrap.servers", secure.address());
            topic = new TestTopic(topic.name(), settings);
            topic.create(1, Map.of());
            topic.send(0, sales(0, 10));

            create(withPassword.apply("\"wrong-sesame\""));
            run(StartOptions.DEFAULT, 1);
            assertThat(status().error()).contains("Authentication failed").doesNotContain("sesame");
            assertThat(status().state()).isEqualTo(StreamState.STALLED);
            server.catalog.redefine(cubeId, withPassword.apply("unquoted sesame"), Map.of());
            assertThat(status().error()).contains("***").doesNotContain("sesame");
            server.catalog.redefine(cubeId, withPassword.apply("\"${NO_SUCH_VARIABLE}\""), Map.of());
            assertThat(status().error()).contains("NO_SUCH_VARIABLE");

            server.catalog.redefine(cubeId, withPassword.apply("\"${TEST_KAFKA_PASSWORD}\""), Map.of());
            expectSales(10);
        }
    }

    private TestTopic moveToMirror() {
        TestTopic mirror = new TestTopic(topic.name() + "-mirror", topic.client());
        mirror.create(2, Map.of());
        CubeModel model = server.model(
                topic.name(), (String) topic.client().get("bootstrap.servers"), mirror.name(), "", BY_ITEM);
        server.catalog.redefine(cubeId, model, Map.of());
        return mirror;
    }

    /** Leaves the catalog as brokers without topic ids would have. */
    private void forgetTopicId() {
        server.ledger.stop(cubeId);
        server.database.execute("UPDATE stream SET topic_id = ? WHERE cube_id = ?", Uuid.ZERO_UUID.toString(), cubeId);
    }

    private void begin(KafkaProducer<byte[], byte[]> producer, List<byte[]> values) {
        producer.beginTransaction();
        topic.send(producer, values.stream().map(value -> new ProducerRecord<>(topic.name(), value)));
    }

    private long offset() {
        return server.database
                .read(handle -> new StreamTables(handle, cubeId).offsets())
                .get(0);
    }

    private int recordsInTopic() {
        try (KafkaTopic source = new KafkaTopic(model("", BY_ITEM).fact().stream(), Map.of());
                KafkaConsumer<ByteBuffer, ByteBuffer> consumer = source.newConsumer()) {
            consumer.assign(List.of(source.partition(0)));
            consumer.seek(source.partition(0), 0);
            int count = 0;
            while (consumer.position(source.partition(0)) < 16) {
                count += consumer.poll(Duration.ofSeconds(1)).count();
            }
            return count;
        }
    }
}
