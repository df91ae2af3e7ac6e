package dev.tessera.service.history;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a query ended, if it has. */
public enum QueryStatus {
    RUNNING,
    SUCCEEDED,
    /** No stored data gives the exact answer. */
    REFUSED,
    FAILED,
    CANCELLED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
