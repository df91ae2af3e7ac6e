package dev.tessera.realtime.task;

import dev.tessera.realtime.kafka.KafkaTopic;
import dev.tessera.realtime.kafka.LogProbe;
import dev.tessera.realtime.kafka.Loss;
import dev.tessera.realtime.protocol.StreamProtocol;
import dev.tessera.store.stream.LogFingerprint;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;

/** Reads some partitions from given offsets, and knows how far it has come since its last commit. */
final class PartitionReader implements AutoCloseable {
    private final KafkaTopic topic;
    private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
    private final Map<Integer, Long> committed = new TreeMap<>();
    private final Map<Integer, Long> positions = new TreeMap<>();
    private final Map<Integer, LogFingerprint> fingerprints = new HashMap<>();
    private boolean outOfRange;
    private List<LogProbe.Truncation> truncations = List.of();

    PartitionReader(KafkaTopic topic) {
        this.topic = topic;
        this.consumer = topic.newConsumer();
    }

    Map<Integer, Long> positions() {
        return Collections.unmodifiableMap(positions);
    }

    /** Whether Kafka has said that a position is not in its log. Nothing more is read then. */
    boolean outOfRange() {
        return outOfRange;
    }

    /** The loss, if Kafka has said that records which were read are gone. The log may have grown past them since. */
    Optional<Loss> truncation() {
        return Loss.of(topic.name(), truncations);
    }

    void add(Map<Integer, Long> offsets, Map<Integer, LogFingerprint> saved) {
        fingerprints.putAll(saved);
        committed.putAll(offsets);
        positions.putAll(offsets);
        consumer.assign(positions.keySet().stream().map(topic::partition).toList());
        offsets.forEach((partition, offset) ->
                consumer.seek(topic.partition(partition), LogProbe.position(offset, saved.get(partition))));
    }

    /** Hands on what has arrived, a partition at a time, and returns the number of records. */
    int poll(Duration timeout, Consumer<List<ConsumerRecord<ByteBuffer, ByteBuffer>>> sink) {
        ConsumerRecords<ByteBuffer, ByteBuffer> records;
        try {
            records = consumer.poll(timeout);
        } catch (LogTruncationException e) {
            truncations = LogProbe.Truncation.of(e);
            outOfRange = true;
            return 0;
        } catch (OffsetOutOfRangeException e) {
            outOfRange = true;
            return 0;
        } catch (KafkaException e) {
            throw topic.unavailable(e);
        }

        // These pass transaction markers and aborted records too, which the last record's offset would not.
        records.nextOffsets()
                .forEach((partition, next) -> advance(partition.partition(), next, records.records(partition)));
        records.partitions().forEach(partition -> sink.accept(records.records(partition)));
        return records.count();
    }

    /** About how many offsets are yet to be read. */
    long lag() {
        return consumer.assignment().stream()
                .mapToLong(partition -> consumer.currentLag(partition).orElse(0))
                .sum();
    }

    boolean hasProgress() {
        return !positions.equals(committed);
    }

    /**
     * What has been read since the last call. Partitions that stand still are listed too, so that a writer that has lost
     * one finds out.
     */
    List<StreamProtocol.Progress> takeProgress() {
        List<StreamProtocol.Progress> progress = new ArrayList<>();
        committed.forEach((partition, from) -> {
            long to = positions.getOrDefault(partition, from);
            progress.add(
                    new StreamProtocol.Progress(partition, from, to, to == from ? null : fingerprints.get(partition)));
        });
        committed.putAll(positions);
        return progress;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void advance(int partition, OffsetAndMetadata next, List<ConsumerRecord<ByteBuffer, ByteBuffer>> read) {
        positions.put(partition, next.offset());
        if (read.isEmpty()) {
            next.leaderEpoch()
                    .ifPresent(
                            epoch -> fingerprints.computeIfPresent(partition, (same, before) -> before.atEpoch(epoch)));
        } else {
            long latest =
                    fingerprints.getOrDefault(partition, LogFingerprint.NONE).latestTimestamp();
            for (ConsumerRecord<ByteBuffer, ByteBuffer> record : read) {
                latest = Math.max(latest, record.timestamp());
            }
            ConsumerRecord<ByteBuffer, ByteBuffer> last = read.get(read.size() - 1);
            fingerprints.put(
                    partition,
                    new LogFingerprint(next.leaderEpoch().orElse(-1), last.offset(), LogProbe.checksum(last), latest));
        }
    }
}
