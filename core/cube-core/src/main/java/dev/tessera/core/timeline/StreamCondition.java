package dev.tessera.core.timeline;

import dev.tessera.core.model.TimeRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream's state as users see it, and the events that it is known to lack.
 *
 * @param reason why it does not run
 * @param skipped whole periods, coalesced, of which it may have passed over events: after a loss, or because it was started
 *     later than at the topic's beginning
 * @param expired if the topic had already dropped events when the stream began at its earliest, all periods that may have
 *     had some of those
 */
public record StreamCondition(
        StreamState state,
        @Nullable String reason,
        List<TimeRange> skipped,
        @Nullable TimeRange expired) {

    public static final StreamCondition RUNNING = new StreamCondition(StreamState.RUNNING, null);

    public StreamCondition(StreamState state, @Nullable String reason) {
        this(state, reason, List.of(), null);
    }

    /** From the state and the error that the catalog keeps. */
    public static StreamCondition of(StreamState saved, @Nullable String error) {
        return new StreamCondition(saved == StreamState.RUNNING && error != null ? StreamState.STALLED : saved, error);
    }
}
