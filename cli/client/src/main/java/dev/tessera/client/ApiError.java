package dev.tessera.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Enums;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.Locale;
import java.util.Map;

/** A failure as the API tells of it: the member {@code error} of a reply. */
public record ApiError(String code, String message) {
    public static ApiError of(TesseraException failure) {
        return new ApiError(failure.code().name().toLowerCase(Locale.ROOT), failure.getMessage());
    }

    /** Without data binding, which would slow the command line's start. */
    public static ApiError read(JsonNode error) {
        return new ApiError(error.path("code").asText(), error.path("message").asText());
    }

    /** The whole body of a failed call. */
    public Map<String, ApiError> reply() {
        return Map.of("error", this);
    }

    /** A code that only a newer server knows becomes {@link ErrorCode#INTERNAL}. */
    public TesseraException exception() {
        return new TesseraException(
                Enums.getIfPresent(ErrorCode.class, code.toUpperCase(Locale.ROOT))
                        .or(ErrorCode.INTERNAL),
                message);
    }
}
