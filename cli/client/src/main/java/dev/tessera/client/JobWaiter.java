package dev.tessera.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.List;
import java.util.function.Consumer;

/** Follows the server's jobs. */
public final class JobWaiter {
    private static final int POLL_MILLIS = 250;

    private JobWaiter() {}

    /** Returns the job as it ended, in whatever state, after showing each earlier state to the watcher. */
    public static JsonNode await(ApiClient api, JsonNode started, Consumer<JsonNode> watcher) {
        JsonNode job = started;
        while (List.of("queued", "running").contains(job.path("state").asText())) {
            watcher.accept(job);
            job = api.get(ApiClient.path("jobs", job.path("id").asText()) + "?wait_ms=" + POLL_MILLIS);
        }
        return job;
    }

    /** Throws the error of an ended job that did not succeed. */
    public static void checkSucceeded(JsonNode job) {
        String state = job.path("state").asText();
        if (!state.equals("succeeded")) {
            throw new TesseraException(
                    state.equals("cancelled") ? ErrorCode.CANCELLED : ErrorCode.INVALID_DATA,
                    job.hasNonNull("error")
                            ? job.get("error").asText()
                            : "job " + job.path("id").asText() + " " + state);
        }
    }
}
