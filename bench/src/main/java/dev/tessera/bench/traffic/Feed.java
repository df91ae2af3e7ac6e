package dev.tessera.bench.traffic;

import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Format;
import dev.tessera.testing.DuckDb;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends events of one day, the one after the workload's week, at a steady rate. Those of Android devices go to partition 0
 * and the rest to partition 1, so that a count by device tells how far each partition is visible.
 */
public final class Feed {
    public static final String TOPIC = "live";
    public static final int PARTITIONS = 2;

    private static final long TICK_NANOS = 2_000_000;

    private final String kafka;
    private final Path lines;
    private final int rate;
    private final byte[] partitions;
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    /** Creates the topic, for as many events as the dataset has. */
    public Feed(String kafka, Dataset events, int rate)
            throws IOException, SQLException, ExecutionException, InterruptedException {
        this.kafka = kafka;
        this.rate = rate;
        partitions = new byte[Math.toIntExact(events.rows())];
        lines = events.kept("today.jsonl", target -> Format.JSON.write(rows(events), target));
        try (Admin admin = Admin.create(Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, kafka))) {
            admin.createTopics(List.of(new NewTopic(TOPIC, PARTITIONS, (short) 1)))
                    .all()
                    .get();
        }
    }

    /** The query for the rows that are sent. */
    public static String rows(Dataset events) {
        return "SELECT * REPLACE (DATE '2026-01-08' AS dt) FROM " + DuckDb.literal(events.file("events"));
    }

    public static int partitionOf(String device) {
        return device.equals("android") ? 0 : 1;
    }

    public int events() {
        return partitions.length;
    }

    /** When an event happens, in nanoseconds from the start. A sender that falls behind does not move it. */
    public long due(int event) {
        return event * 1_000_000_000L / rate;
    }

    /** For use once all are sent. */
    public int partitionOf(int event) {
        return partitions[event];
    }

    /** Sends in the background, from this value of {@link System#nanoTime}, and completes when Kafka has them all. */
    public CompletableFuture<Void> start(long start) {
        return CompletableFuture.runAsync(() -> send(start), task -> new Thread(task, "feed").start());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
    private void send(long start) {
        Map<String, Object> settings = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                kafka,
                ProducerConfig.BATCH_SIZE_CONFIG,
                256 << 10,
                ProducerConfig.LINGER_MS_CONFIG,
                10,
                ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
                1);
        try (KafkaProducer<String, String> producer =
                        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                BufferedReader reader = Files.newBufferedReader(lines)) {
            for (int event = 0; event < partitions.length; event++) {
                while (System.nanoTime() - start < due(event)) {
                    LockSupport.parkNanos(TICK_NANOS);
                }
                String line = reader.readLine();
                partitions[event] = (byte) (line.contains("\"android\"") ? 0 : 1);
                producer.send(
                        new ProducerRecord<>(TOPIC, (int) partitions[event], null, line),
                        (place, error) -> failure.compareAndSet(null, error));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (failure.get() != null) {
            throw new IllegalStateException("Kafka did not take an event", failure.get());
        }
    }
}
