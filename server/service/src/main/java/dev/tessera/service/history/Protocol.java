package dev.tessera.service.history;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a query came in. */
public enum Protocol {
    HTTP,
    POSTGRES,
    KYLIN;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
