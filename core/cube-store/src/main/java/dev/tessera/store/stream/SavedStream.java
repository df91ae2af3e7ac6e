package dev.tessera.store.stream;

import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import org.jspecify.annotations.Nullable;

/**
 * A cube's stream, as the catalog has it.
 *
 * @param run only the job of this run may commit
 * @param topicId of the topic that the offsets belong to; null until the topic has been seen
 * @param manual whether a user submitted the job of this run
 * @param suspended whether it is stopped only until its project may read its sources again
 */
public record SavedStream(
        StreamState state,
        @Nullable String error,
        long run,
        @Nullable String topicId,
        StreamTotals totals,
        boolean manual,
        boolean suspended) {
    /** A stream that has no row yet, because its first start waits for Kafka. */
    public static final SavedStream UNSTARTED =
            new SavedStream(StreamState.STALLED, "It has not started yet", 0, null, StreamTotals.NONE, false, false);

    public StreamCondition condition() {
        return StreamCondition.of(state, error);
    }
}
