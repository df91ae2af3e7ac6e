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
    /** Nothing if there is no cut. */
    public static Optional<Loss> of(String topic, List<LogProbe.Truncation> cuts) {
        return cuts.isEmpty()
                ? Optional.empty()
                : Optional.of(of(
                        topic,
                        cuts.stream()
                                .sorted(Comparator.comparingInt(LogProbe.Truncation::partition))
                                .map(LogProbe.Truncation::describe)
                                .toList(),
                        cuts.stream().allMatch(cut -> cut.divergence() != null)));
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
