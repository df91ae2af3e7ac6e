package dev.tessera.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic on a real broker, as its producers and its administrator see it. */
record TestTopic(String name, Map<String, Object> client) {
    private interface Administration {
        Future<?> start(Admin admin);
    }

    static byte[] sale(String time, String buyer) {
        return "{\"ts\": \"%s\", \"item\": \"tea\", \"buyer\": \"%s\", \"units\": 2}"
                .formatted(time, buyer)
                .getBytes(UTF_8);
    }

    /** One for each of these buyers. */
    static List<byte[]> sales(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(buyer -> sale("2024-03-0" + (1 + buyer % 3) + "T10:00:00", "b" + buyer))
                .toList();
    }

    void create(int partitions, Map<String, String> settings) {
        administer(admin -> admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                .all());
        awaitLeader(partitions - 1);
    }

    void grow(int partitions) {
        administer(admin -> admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions)))
                .all());
        awaitLeader(partitions - 1);
    }

    void delete() {
        administer(admin -> admin.deleteTopics(List.of(name)).all());
    }

    void deleteBefore(long offset) {
        administer(
                admin -> admin.deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(offset)))
                        .all());
    }

    void send(int partition, List<byte[]> values) {
        try (KafkaProducer<byte[], byte[]> producer = producer(Map.of())) {
            send(
                    producer,
                    values.stream().map(value -> new ProducerRecord<byte[], byte[]>(name, partition, null, value)));
        }
    }

    void send(int partition, Instant timestamp, List<byte[]> values) {
        try (KafkaProducer<byte[], byte[]> producer = producer(Map.of())) {
            send(
                    producer,
                    values.stream()
                            .map(value ->
                                    new ProducerRecord<>(name, partition, timestamp.toEpochMilli(), null, value)));
        }
    }

    void send(KafkaProducer<byte[], byte[]> producer, Stream<ProducerRecord<byte[], byte[]>> records) {
        List<Future<?>> replies = records.<Future<?>>map(producer::send).toList();
        replies.forEach(Futures::getUnchecked);
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(Map.of("max.request.size", 17 << 20, "max.in.flight.requests.per.connection", 1));
        settings.putAll(more);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private void awaitLeader(int partition) {
        await().ignoreExceptions()
                .untilAsserted(() -> administer(
                        admin -> admin.listOffsets(Map.of(new TopicPartition(name, partition), OffsetSpec.latest()))
                                .all()));
    }

    private void administer(Administration work) {
        try (Admin admin = Admin.create(client)) {
            Futures.getUnchecked(work.start(admin));
        }
    }
}
