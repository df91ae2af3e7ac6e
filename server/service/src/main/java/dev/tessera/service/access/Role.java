package dev.tessera.service.access;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a user may do in their project. Each role includes those before it. */
public enum Role {
    READ,
    BUILD,
    ADMIN;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
