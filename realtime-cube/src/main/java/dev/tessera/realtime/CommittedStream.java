package dev.tessera.realtime;

import dev.tessera.realtime.kafka.TopicBounds;
import dev.tessera.store.stream.SavedStream;
import java.util.Map;

/** A stream's state and its offsets by partition, as of one commit. */
record CommittedStream(SavedStream stream, Map<Integer, Long> offsets) {
    long lag(TopicBounds bounds) {
        return bounds.lag(bounds.resume(stream.topicId(), offsets));
    }
}
