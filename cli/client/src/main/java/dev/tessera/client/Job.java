package dev.tessera.client;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment, as it is stored and shown.
 *
 * @param done how much of the current step's {@code total} is done; a total of 0 is unknown
 * @param rows source rows read
 * @param attempts how often it has been started
 */
public record Job(
        @JsonProperty("id") String id,
        @JsonProperty("cube") String cube,
        @JsonProperty("kind") String kind,
        @JsonProperty("state") State state,
        @JsonProperty("step") @Nullable String step,
        @JsonProperty("done") long done,
        @JsonProperty("total") long total,
        @JsonProperty("rows") long rows,
        @JsonProperty("summary") @Nullable String summary,
        @JsonProperty("error") @Nullable String error,
        @JsonProperty("warnings") List<String> warnings,
        @JsonProperty("steps") List<Step> steps,
        @JsonProperty("log") List<String> log,
        @JsonProperty("attempts") int attempts,
        @JsonProperty("created") Instant created,
        @JsonProperty("finished") @Nullable Instant finished) {

    public Job cancelled() {
        return new Job(
                id,
                cube,
                kind,
                State.CANCELLED,
                step,
                done,
                total,
                rows,
                summary,
                error,
                warnings,
                steps,
                log,
                attempts,
                created,
                finished);
    }

    public enum State {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED;

        public boolean active() {
            return this == QUEUED || this == RUNNING;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Step(
            @JsonProperty("name") String name,
            @JsonProperty("started") Instant started,
            @JsonProperty("millis") long millis) {}
}
