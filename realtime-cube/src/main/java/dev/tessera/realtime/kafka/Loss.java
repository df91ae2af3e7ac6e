package dev.tessera.realtime.kafka;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Why a stream cannot go on from its offsets.
 *
 * @param placeKnown whether it is certain where the records that were not counted begin; if not, a user must say
 */
public record Loss(String description, boolean placeKnown) {
    /** Nothing if there is no truncation. */
    public static Optional<Loss> of(String topic, List<LogProbe.Truncation> truncations) {
        return truncations.isEmpty()
                ? Optional.empty()
                : Optional.of(of(
                        topic,
                        truncations.stream()
                                .sorted(Comparator.comparingInt(LogProbe.Truncation::partition))
                                .map(LogProbe.Truncation::describe)
                                .toList(),
                        truncations.stream().allMatch(truncation -> truncation.divergence() != null)));
    }

    public static Loss ofOtherTopic(String topic) {
        return new Loss("Topic " + topic + " was re-created, or is not the one that the stream has read.", false);
    }

    static Loss of(String topic, List<String> parts, boolean placeKnown) {
        return new Loss(
                parts.stream().collect(Collectors.joining("; ", "Events of topic " + topic + " are lost: ", ".")),
                placeKnown);
    }
}
