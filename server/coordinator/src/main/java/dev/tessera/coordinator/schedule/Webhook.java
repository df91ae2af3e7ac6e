package dev.tessera.coordinator.schedule;

import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.core.model.CubeModel;
import dev.tessera.store.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.text.StringSubstitutor;

/** Posts news to a URL, such as a schedule's {@code notify}. The URL may hold a secret, so no message repeats it. */
public final class Webhook {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Json json;
    private final Map<String, String> environment;

    /** {@code text} is the member that chat services show. */
    private record Notice(String event, String project, String cube, String job, String text) {}

    public Webhook(Json json, Map<String, String> environment) {
        this.json = json;
        this.environment = environment;
    }

    /** A failure becomes a warning of the job. */
    void tell(CubeModel model, String event, String message, JobProgress progress) {
        String url = requireNonNull(model.lifecycle().schedule()).webhook();
        if (url == null) {
            return;
        }
        Notice notice = new Notice(
                event, model.project(), model.name(), progress.jobId(), "Cube " + model.name() + ": " + message);
        post(url, notice).ifPresent(progress::warn);
    }

    /** Sends a notice as JSON. Returns what went wrong, if anything did. */
    public Optional<String> post(String url, Object notice) {
        RetryPolicy<Integer> retries = RetryPolicy.<Integer>builder()
                .handleResultIf(status -> status >= 500)
                .withDelay(Duration.ofSeconds(1))
                .build();
        try {
            HttpRequest request = HttpRequest.newBuilder(URI.create(StringSubstitutor.replace(url, environment)))
                    .header("Content-Type", "application/json")
                    .timeout(TIMEOUT)
                    .POST(HttpRequest.BodyPublishers.ofByteArray(json.bytes(notice)))
                    .build();
            HttpClient client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(TIMEOUT)
                    .build();
            int status = Failsafe.with(retries)
                    .get(() -> client.send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode());
            return status < 300
                    ? Optional.empty()
                    : Optional.of("The webhook answered with HTTP status " + status + ".");
        } catch (FailsafeException | IllegalArgumentException e) {
            return Optional.of("The webhook could not be called: "
                    + Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName() + ".");
        }
    }
}
