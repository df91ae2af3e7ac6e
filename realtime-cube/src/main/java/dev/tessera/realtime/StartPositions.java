package dev.tessera.realtime;

import com.google.common.collect.Maps;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Table;
import dev.tessera.realtime.kafka.KafkaTopic;
import dev.tessera.realtime.kafka.LogProbe;
import dev.tessera.realtime.kafka.Loss;
import dev.tessera.realtime.kafka.TopicBounds;
import dev.tessera.sql.expr.TextValues;
import dev.tessera.store.stream.LogFingerprint;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out where a stream that is being started should stand. Offsets only ever move back after a loss. */
final class StartPositions {
    private final CubeModel model;
    private final KafkaTopic topic;
    private final KafkaTopic.Shape shape;
    private final LogProbe probe;

    /** Offsets, and the fingerprints that hold for them. */
    record Positions(Map<Integer, Long> offsets, Map<Integer, LogFingerprint> fingerprints) {}

    /**
     * Where a stream is to stand, and how that place relates to what it has read.
     *
     * @param cuts by partition, the offset from which the topic no longer has the records that were read
     * @param unknown the partitions in which only the user could name the place
     * @param continues whether the user named a time that leaves no room after the last record that was read
     */
    record Move(Positions positions, Map<Integer, Long> cuts, Set<Integer> unknown, boolean continues) {}

    StartPositions(CubeModel model, KafkaTopic topic, KafkaTopic.Shape shape) {
        this.model = model;
        this.topic = topic;
        this.shape = shape;
        this.probe = new LogProbe(topic, shape);
    }

    static String withRemedy(Loss loss, CubeModel model, Map<Integer, LogFingerprint> fingerprints) {
        String command = "`tessera stream start " + model.name();
        if (loss.placeKnown()) {
            return loss.description() + " To go on without them, run " + command
                    + " --accept-loss`; a build can fill the gap.";
        }
        String afterCounted = fingerprints.values().stream()
                .map(LogFingerprint::latestTimestamp)
                .filter(millis -> millis >= 0)
                .max(Long::compare)
                .map(millis -> "`--from " + Instant.ofEpochMilli(millis + 1)
                        + "` goes on after the latest Kafka timestamp that was read, which suits a mirror that keeps"
                        + " timestamps, or a restored cluster whose new records bear the present time. ")
                .orElse("");
        return loss.description() + " It is not known which of its records have been counted, so run " + command
                + " --from WHERE`. " + afterCounted
                + "`--from earliest` suits a topic that holds only new events, and `--from latest` skips all that it"
                + " holds. A build can fill a gap.";
    }

    Move choose(StartOptions options, @Nullable String savedTopicId, Positions saved) {
        TopicBounds stored = topic.stored(shape);
        if (savedTopicId == null) {
            Positions first = skip(options.from(), new Positions(stored.earliest(), Map.of()), Set.of(), stored);
            return new Move(first, Map.of(), Set.of(), false);
        }
        if (savedTopicId.equals(shape.topicId())) {
            return inSameLog(options, saved, stored);
        }
        boolean wantsSavedOffsets = options.from() == null || shape.mayBe(savedTopicId);
        if (wantsSavedOffsets && probe.isSameLog(saved.offsets(), saved.fingerprints())) {
            Map<Integer, LogFingerprint> anyEpoch =
                    Maps.transformValues(saved.fingerprints(), fingerprint -> fingerprint.atEpoch(-1));
            return inSameLog(options, new Positions(saved.offsets(), anyEpoch), stored);
        }
        if (options.from() == null) {
            throw refusal(Loss.ofOtherTopic(topic.name()), saved);
        }
        Positions other = skip(options.from(), new Positions(stored.earliest(), Map.of()), Set.of(), stored);
        return new Move(
                other,
                Maps.transformValues(saved.offsets(), offset -> 0L),
                other.offsets().keySet(),
                continues(options, saved));
    }

    private boolean continues(StartOptions options, Positions saved) {
        String from = options.from();
        return from != null
                && !from.equalsIgnoreCase(Table.StreamSource.EARLIEST)
                && !from.equalsIgnoreCase(Table.StreamSource.LATEST)
                && saved.fingerprints().values().stream()
                        .anyMatch(read -> instant(from).toEpochMilli() <= read.latestTimestamp() + 1);
    }

    private Move inSameLog(StartOptions options, Positions saved, TopicBounds stored) {
        Map<Integer, LogProbe.Truncation> truncations = new TreeMap<>();
        stored.beyondEnd(saved.offsets()).forEach(truncation -> truncations.put(truncation.partition(), truncation));
        probe.truncations(saved.offsets(), saved.fingerprints())
                .forEach(truncation -> truncations.put(truncation.partition(), truncation));
        Optional<Loss> loss = Loss.of(topic.name(), List.copyOf(truncations.values()))
                .or(() -> stored.loss(topic.name(), saved.offsets()));
        if (loss.isPresent() && !(options.acceptLoss() && (loss.get().placeKnown() || options.from() != null))) {
            throw refusal(loss.get(), saved);
        }
        Map<Integer, Long> current = new TreeMap<>(stored.resume(shape.topicId(), saved.offsets()));
        Map<Integer, Long> cuts = new HashMap<>();
        truncations.forEach((partition, truncation) ->
                cuts.put(partition, Objects.requireNonNullElse(truncation.divergence(), 0L)));
        // A restored topic may have fewer partitions.
        truncations.keySet().retainAll(current.keySet());
        Set<Integer> unknown = new HashSet<>();
        truncations.forEach((partition, truncation) -> {
            if (truncation.divergence() == null) {
                unknown.add(partition);
            } else {
                current.put(partition, truncation.divergence());
            }
        });
        Map<Integer, Long> nearest = stored.clamp(current);
        Map<Integer, LogFingerprint> fingerprints = new HashMap<>(saved.fingerprints());
        fingerprints.replaceAll((partition, fingerprint) -> truncations.containsKey(partition)
                        || !Objects.equals(
                                nearest.get(partition), saved.offsets().get(partition))
                ? fingerprint.moved()
                : fingerprint);
        return new Move(
                skip(options.from(), new Positions(nearest, fingerprints), unknown, stored),
                cuts,
                unknown,
                !unknown.isEmpty() && continues(options, saved));
    }

    /** Partitions whose place is unknown may move either way. The others then stay, unless all is to be skipped. */
    private Positions skip(@Nullable String from, Positions current, Set<Integer> unknown, TopicBounds stored) {
        if (from == null) {
            return current;
        }
        Map<Integer, Long> moves = new TreeMap<>(offsetsOf(from, stored));
        if (!unknown.isEmpty() && !from.equalsIgnoreCase(Table.StreamSource.LATEST)) {
            moves.keySet().retainAll(unknown);
        }
        Map<Integer, Long> offsets = new TreeMap<>(current.offsets());
        Map<Integer, LogFingerprint> fingerprints = new HashMap<>(current.fingerprints());
        moves.forEach((partition, offset) -> {
            long before = offsets.getOrDefault(partition, 0L);
            if (offset < before && !unknown.contains(partition)) {
                throw new TesseraException(
                        ErrorCode.CONFLICT,
                        "The stream of " + model.name() + " has read partition " + partition + " past " + from
                                + ", and going back could count events twice. To start over, drop the cube and apply it again.");
            }
            if (offset != before) {
                offsets.put(partition, offset);
                fingerprints.computeIfPresent(partition, (same, fingerprint) -> fingerprint.moved());
            }
        });
        probe.fingerprintsAt(moves)
                .forEach((partition, fingerprint) -> fingerprints.merge(partition, fingerprint, LogFingerprint::then));
        return new Positions(offsets, fingerprints);
    }

    private TesseraException refusal(Loss loss, Positions saved) {
        return new TesseraException(ErrorCode.CONFLICT, withRemedy(loss, model, saved.fingerprints()));
    }

    private Map<Integer, Long> offsetsOf(String from, TopicBounds stored) {
        return switch (from.toLowerCase(Locale.ROOT)) {
            case Table.StreamSource.EARLIEST -> stored.earliest();
            case Table.StreamSource.LATEST -> topic.readable(shape).ends();
            default -> topic.offsetsAt(shape, instant(from));
        };
    }

    private Instant instant(String text) {
        ZoneId zone = model.time() == null ? ZoneOffset.UTC : model.time().zone();
        try {
            LocalDateTime utc = (LocalDateTime) TextValues.parse(text, DataType.TIMESTAMP, ZoneOffset.UTC);
            // A text with an offset reads otherwise in another zone. It names one instant, even in a repeated hour.
            boolean hasOffset = !utc.equals(TextValues.parse(text, DataType.TIMESTAMP, ZoneOffset.ofHours(1)));
            return utc.atZone(hasOffset ? ZoneOffset.UTC : zone).toInstant();
        } catch (TesseraException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST, "A stream starts at earliest, latest or a time, not at " + text, e);
        }
    }
}
