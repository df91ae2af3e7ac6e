package dev.tessera.server;

import dev.tessera.coordinator.health.HealthSummary;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code operations} key of the server's configuration. */
public record OperationsConfig(
        @Nullable Integer slowQueryMs,
        @Nullable Integer selfTuningSeconds,
        @Nullable String summaryAt,
        @Nullable String webhook) {
    public static final OperationsConfig DEFAULTS = new OperationsConfig(null, null, null, null);

    private static final int SLOW_QUERY_MS = 1000;
    private static final int SELF_TUNING_SECONDS = 600;
    private static final String SUMMARY_AT = "08:00";

    public OperationsConfig {
        if (slowQueryMs != null && slowQueryMs <= 0) {
            throw invalid("`slow_query_ms` must be positive", null);
        }
        if (selfTuningSeconds != null && selfTuningSeconds < 0) {
            throw invalid("`self_tuning_seconds` cannot be negative; 0 turns self-tuning off", null);
        }
        if (summaryAt != null) {
            timeOfDay(summaryAt);
        }
        if (webhook != null && !webhook.matches("(https?://|\\$\\{).+")) {
            throw invalid("`webhook` must be an http or https URL, or ${VARIABLE}", null);
        }
    }

    Duration slowQuery() {
        return Duration.ofMillis(Objects.requireNonNullElse(slowQueryMs, SLOW_QUERY_MS));
    }

    /** How often cubes are considered for it; zero turns it off. */
    Duration selfTuning() {
        return Duration.ofSeconds(Objects.requireNonNullElse(selfTuningSeconds, SELF_TUNING_SECONDS));
    }

    HealthSummary.Settings summary() {
        boolean daily = summaryAt != null || webhook != null;
        return new HealthSummary.Settings(
                daily ? timeOfDay(Objects.requireNonNullElse(summaryAt, SUMMARY_AT)) : null, webhook);
    }

    private static LocalTime timeOfDay(String text) {
        try {
            return LocalTime.parse(text);
        } catch (DateTimeParseException e) {
            throw invalid("`summary_at` is a time of day in UTC, such as \"08:00\"", e);
        }
    }

    private static TesseraException invalid(String message, @Nullable Exception cause) {
        return new TesseraException(ErrorCode.INVALID_REQUEST, message, cause);
    }
}
