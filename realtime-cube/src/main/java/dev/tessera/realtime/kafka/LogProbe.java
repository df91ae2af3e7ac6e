package dev.tessera.realtime.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.stream.Landmark;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partitions whose log is no longer the one that a stream has read, even if it has grown past the stream's
 * offset again. Leader epochs show an election that lost records, and where. A cluster restored from a backup uses its
 * epochs a second time, so the last record counted is also read again.
 */
public final class LogProbe {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(200);

    private final KafkaTopic topic;
    private final KafkaTopic.Shape shape;

    /**
     * A partition that has lost records.
     *
     * @param divergence the first offset that holds another record now; null if Kafka cannot tell
     */
    public record Cut(
            int partition, long readUpTo, @Nullable Long divergence) {
        public static List<Cut> of(LogTruncationException truncation) {
            return truncation.offsetOutOfRangePartitions().entrySet().stream()
                    .map(read -> {
                        OffsetAndMetadata end = truncation.divergentOffsets().get(read.getKey());
                        return new Cut(read.getKey().partition(), read.getValue(), end == null ? null : end.offset());
                    })
                    .toList();
        }

        /** The loss in words, if there is any cut. */
        public static Optional<String> describe(String topic, List<Cut> cuts) {
            return cuts.isEmpty()
                    ? Optional.empty()
                    : Optional.of(cuts.stream()
                            .sorted(Comparator.comparingInt(Cut::partition))
                            .map(Cut::describe)
                            .collect(Collectors.joining("; ", "Events of topic " + topic + " are lost: ", ".")));
        }

        String describe() {
            return "partition " + partition + " was cut back" + (divergence == null ? "" : " to offset " + divergence)
                    + " after it was read up to " + readUpTo;
        }
    }

    public LogProbe(KafkaTopic topic, KafkaTopic.Shape shape) {
        this.topic = topic;
        this.shape = shape;
    }

    /** Of a record whose value is yet to be read. */
    public static long checksum(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        CRC32C checksum = new CRC32C();
        if (record.value() != null) {
            checksum.update(record.value().duplicate());
        }
        return record.timestamp() << Integer.SIZE | checksum.getValue();
    }

    /** The position to seek to, which the consumer checks against the leader's epochs before it fetches. */
    public static OffsetAndMetadata position(long offset, @Nullable Landmark landmark) {
        return new OffsetAndMetadata(
                offset, Optional.ofNullable(landmark).map(Landmark::leaderEpoch).filter(epoch -> epoch >= 0), "");
    }

    /** Looks at each partition that has a landmark. */
    public List<Cut> cuts(Map<Integer, Long> offsets, Map<Integer, Landmark> landmarks) {
        if (landmarks.isEmpty()) {
            return List.of();
        }
        Map<Integer, Integer> epochs = topic.leaderEpochs(shape);
        TopicBounds stored = topic.stored(shape);
        List<Cut> cuts = new ArrayList<>();
        KafkaConsumer<ByteBuffer, ByteBuffer> consumer = topic.newProbingConsumer();
        try {
            landmarks.forEach((partition, landmark) -> {
                long offset = requireNonNull(offsets.get(partition));
                long first = stored.earliest().getOrDefault(partition, 0L);
                long end = stored.ends().getOrDefault(partition, 0L);
                Cut untraced = new Cut(partition, offset, end < offset ? end : null);
                // A consumer would wait for ever for a leader as new as the epoch that it is given.
                if (epochs.getOrDefault(partition, -1) < landmark.leaderEpoch()) {
                    cuts.add(untraced);
                } else if (offset >= first) {
                    consumer.assign(List.of(topic.partition(partition)));
                    List<Cut> traced = byEpoch(consumer, topic.partition(partition), position(offset, landmark));
                    cuts.addAll(traced);
                    if (traced.isEmpty()
                            && (end < offset
                                    || (landmark.lastRecord() >= first
                                            && replaced(consumer, topic.partition(partition), landmark, offset)))) {
                        cuts.add(untraced);
                    }
                }
            });
        } catch (KafkaException e) {
            throw topic.unavailable(e);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
        return cuts;
    }

    /**
     * Where to go on after a cut. A restored log may hold new records below any offset that its epochs name. Those that
     * are later than all that was counted cannot have been counted, so this goes back over every such record in a row.
     */
    public long firstUncounted(Cut cut, Landmark landmark) {
        TopicPartition partition = topic.partition(cut.partition());
        long end = Objects.requireNonNullElse(cut.divergence(), cut.readUpTo());
        KafkaConsumer<ByteBuffer, ByteBuffer> consumer = topic.newConsumer();
        try {
            OffsetAndTimestamp later = consumer.offsetsForTimes(
                            Map.of(partition, landmark.latestTimestamp() + 1), PATIENCE)
                    .get(partition);
            long first = later == null ? end : Math.min(later.offset(), end);
            consumer.assign(List.of(partition));
            consumer.seek(partition, first);
            while (consumer.position(partition, PATIENCE) < end) {
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : advance(consumer, partition)) {
                    if (record.offset() < end && record.timestamp() <= landmark.latestTimestamp()) {
                        first = record.offset() + 1;
                    }
                }
            }
            return first;
        } catch (KafkaException e) {
            throw topic.unavailable(e);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static List<Cut> byEpoch(
            KafkaConsumer<ByteBuffer, ByteBuffer> consumer, TopicPartition partition, OffsetAndMetadata position) {
        try {
            // Without knowing the leader, the consumer would put off the check until its first fetch.
            consumer.endOffsets(List.of(partition), PATIENCE);
            consumer.seek(partition, position);
            consumer.position(partition, PATIENCE);
            return List.of();
        } catch (LogTruncationException e) {
            return Cut.of(e);
        }
    }

    /** A record that compaction has removed proves nothing. */
    private boolean replaced(
            KafkaConsumer<ByteBuffer, ByteBuffer> consumer, TopicPartition partition, Landmark landmark, long offset) {
        consumer.seek(partition, landmark.lastRecord());
        return advance(consumer, partition).stream()
                .limit(1)
                .anyMatch(record -> record.offset() < offset
                        && (record.offset() != landmark.lastRecord() || checksum(record) != landmark.checksum()));
    }

    /** Polls until the position moves, which it may do over offsets that hold no record. */
    private static List<ConsumerRecord<ByteBuffer, ByteBuffer>> advance(
            KafkaConsumer<ByteBuffer, ByteBuffer> consumer, TopicPartition partition) {
        long from = consumer.position(partition, PATIENCE);
        for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().compareTo(PATIENCE) < 0; ) {
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records =
                    consumer.poll(POLL).records(partition);
            if (consumer.position(partition, PATIENCE) != from) {
                return records;
            }
        }
        throw new TesseraException(ErrorCode.UNAVAILABLE, "Kafka does not serve offset " + from + " of " + partition);
    }
}
