package dev.tessera.realtime;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Table;
import dev.tessera.realtime.kafka.KafkaTopic;
import dev.tessera.realtime.kafka.LogProbe;
import dev.tessera.realtime.kafka.TopicBounds;
import dev.tessera.sql.expr.TextValues;
import dev.tessera.store.stream.Landmark;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Works out where a stream that is being started should stand. Offsets only ever move back after a loss. */
final class StartPositions {
    private final CubeModel model;
    private final KafkaTopic topic;
    private final KafkaTopic.Shape shape;

    /** Offsets, and the landmarks that hold for them. */
    record Positions(Map<Integer, Long> offsets, Map<Integer, Landmark> landmarks) {}

    StartPositions(CubeModel model, KafkaTopic topic, KafkaTopic.Shape shape) {
        this.model = model;
        this.topic = topic;
        this.shape = shape;
    }

    static String withRemedy(String loss, CubeModel model) {
        return loss + " To go on without them, run `tessera stream start " + model.name()
                + " --accept-loss`; a build can fill the gap.";
    }

    Positions choose(StartOptions options, @Nullable String savedTopicId, Positions saved) {
        TopicBounds stored = topic.stored(shape);
        Map<Integer, Landmark> landmarks =
                new HashMap<>(shape.topicId().equals(savedTopicId) ? saved.landmarks() : Map.of());
        LogProbe probe = new LogProbe(topic, shape);
        List<LogProbe.Cut> cuts = probe.cuts(saved.offsets(), landmarks);
        if (savedTopicId != null && !options.acceptLoss()) {
            Optional<String> loss = LogProbe.Cut.describe(topic.name(), cuts)
                    .or(() -> stored.loss(topic.name(), savedTopicId, saved.offsets()));
            if (loss.isPresent()) {
                throw new TesseraException(ErrorCode.CONFLICT, withRemedy(loss.get(), model));
            }
        }
        Map<Integer, Long> current = new TreeMap<>(stored.resume(savedTopicId, saved.offsets()));
        for (LogProbe.Cut cut : cuts) {
            // A restored topic may have fewer partitions.
            if (current.containsKey(cut.partition())) {
                Landmark landmark = landmarks.getOrDefault(cut.partition(), Landmark.NONE);
                current.put(cut.partition(), probe.firstUncounted(cut, landmark));
                landmarks.put(cut.partition(), landmark.moved());
            }
        }
        Map<Integer, Long> chosen =
                options.from() == null ? stored.clamp(current) : skipTo(options.from(), stored.clamp(current), stored);
        landmarks.replaceAll((partition, landmark) ->
                Objects.equals(chosen.get(partition), current.get(partition)) ? landmark : landmark.moved());
        return new Positions(chosen, landmarks);
    }

    private Map<Integer, Long> skipTo(String from, Map<Integer, Long> current, TopicBounds stored) {
        Map<Integer, Long> wanted = offsetsOf(from, stored);
        current.forEach((partition, offset) -> {
            if (wanted.getOrDefault(partition, offset) < offset) {
                throw new TesseraException(
                        ErrorCode.CONFLICT,
                        "The stream of " + model.name() + " has read partition " + partition + " past " + from
                                + ", and going back could count events twice. `tessera apply --rebuild` starts over.");
            }
        });
        return wanted;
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
            return ((LocalDateTime) TextValues.parse(text, DataType.TIMESTAMP, zone))
                    .atZone(zone)
                    .toInstant();
        } catch (TesseraException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST, "A stream starts at earliest, latest or a time, not at " + text, e);
        }
    }
}
