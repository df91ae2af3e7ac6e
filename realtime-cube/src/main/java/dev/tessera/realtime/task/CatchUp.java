package dev.tessera.realtime.task;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.tessera.realtime.kafka.KafkaTopic;
import java.time.Duration;
import java.util.Map;

/** Notes the ends of a writer's partitions now and then, and tells the ledger once the writer has committed up to them. */
final class CatchUp {
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final LedgerClient ledger;
    private final KafkaTopic topic;
    private final Stopwatch age = Stopwatch.createUnstarted();
    private Map<Integer, Long> ends = Map.of();
    private int topicPartitions;

    CatchUp(LedgerClient ledger, KafkaTopic topic) {
        this.ledger = ledger;
        this.topic = topic;
    }

    /** The offsets are those of all the writer's partitions, and have been committed. */
    void check(KafkaTopic.Shape shape, Map<Integer, Long> offsets) {
        tellIfReached(offsets);
        if (ends.isEmpty()
                && !offsets.isEmpty()
                && (!age.isRunning() || age.elapsed().compareTo(PAUSE) >= 0)) {
            age.reset().start();
            ends = Map.copyOf(Maps.filterKeys(topic.readableEnds(shape), offsets::containsKey));
            topicPartitions = shape.partitions();
            tellIfReached(offsets);
        }
    }

    private void tellIfReached(Map<Integer, Long> offsets) {
        if (!ends.isEmpty()
                && ends.entrySet().stream().allMatch(end -> offsets.getOrDefault(end.getKey(), 0L) >= end.getValue())) {
            ledger.caughtUp(ends.keySet(), topicPartitions, age.elapsed());
            ends = Map.of();
        }
    }
}
