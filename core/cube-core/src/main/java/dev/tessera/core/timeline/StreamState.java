package dev.tessera.core.timeline;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

public enum StreamState {
    RUNNING,
    /** Meant to run, but waiting for something. The catalog keeps it as {@link #RUNNING} with an error. */
    STALLED,
    STOPPED,
    /** Stopped because events were lost; only a user may decide to go on. */
    FAILED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
