package dev.tessera.realtime.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a topic holds at one moment.
 *
 * @param earliest by partition, the first offset that is still there
 * @param ends by partition, the first offset that cannot be read yet
 */
public record TopicBounds(String topicId, Map<Integer, Long> earliest, Map<Integer, Long> ends) {
    /** Where a stream stands in each partition. One that it has no offset for is read from its start. */
    public Map<Integer, Long> resume(@Nullable String savedTopicId, Map<Integer, Long> saved) {
        if (!topicId.equals(savedTopicId)) {
            return earliest;
        }
        Map<Integer, Long> offsets = new TreeMap<>();
        earliest.keySet().forEach(partition -> offsets.put(partition, saved.getOrDefault(partition, 0L)));
        return offsets;
    }

    /** How many offsets lie between these and the ends. */
    public long lag(Map<Integer, Long> offsets) {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - offsets.getOrDefault(end.getKey(), 0L)))
                .sum();
    }

    /** What a stream at these offsets of this topic can no longer read, if anything. */
    public Optional<Loss> loss(String topic, Map<Integer, Long> offsets) {
        List<String> losses = new ArrayList<>();
        new TreeMap<>(offsets).forEach((partition, offset) -> {
            long first = earliest.getOrDefault(partition, 0L);
            if (offset < first) {
                losses.add("offsets " + offset + " to " + (first - 1) + " of partition " + partition
                        + " were deleted before they were read");
            }
        });
        List<LogProbe.Truncation> truncations = beyondEnd(offsets);
        truncations.forEach(truncation -> losses.add(truncation.describe()));
        return losses.isEmpty() ? Optional.empty() : Optional.of(Loss.of(topic, losses, truncations.isEmpty()));
    }

    /** The partitions that end before these offsets. They may have been written to since they were truncated. */
    public List<LogProbe.Truncation> beyondEnd(Map<Integer, Long> offsets) {
        return new TreeMap<>(offsets)
                .entrySet().stream()
                        .filter(offset -> offset.getValue() > ends.getOrDefault(offset.getKey(), 0L))
                        .map(offset -> new LogProbe.Truncation(offset.getKey(), offset.getValue(), null))
                        .toList();
    }

    /** The nearest offsets that can be read. */
    public Map<Integer, Long> clamp(Map<Integer, Long> offsets) {
        Map<Integer, Long> nearest = new TreeMap<>();
        offsets.forEach((partition, offset) -> nearest.put(
                partition,
                Math.max(earliest.getOrDefault(partition, 0L), Math.min(offset, ends.getOrDefault(partition, 0L)))));
        return nearest;
    }
}
