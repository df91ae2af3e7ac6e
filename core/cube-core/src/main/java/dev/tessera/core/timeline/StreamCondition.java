package dev.tessera.core.timeline;

import org.jspecify.annotations.Nullable;

/** A stream's state as users see it, and the reason if it does not run. */
public record StreamCondition(StreamState state, @Nullable String reason) {
    public static final StreamCondition RUNNING = new StreamCondition(StreamState.RUNNING, null);

    /** From the state and the error that the catalog keeps. */
    public static StreamCondition of(StreamState saved, @Nullable String error) {
        return new StreamCondition(saved == StreamState.RUNNING && error != null ? StreamState.STALLED : saved, error);
    }
}
