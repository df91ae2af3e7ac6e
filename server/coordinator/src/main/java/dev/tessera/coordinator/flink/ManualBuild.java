package dev.tessera.coordinator.flink;

import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.ManualSubmission;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A build whose Flink job a user's {@code flink run} submits. That program asks again and again: it is given the job
 * once there is one, and later says how it ended. If it stops asking, the build fails.
 */
public final class ManualBuild {
    private static final Duration MAX_SILENCE = Duration.ofSeconds(45);

    private final ServerAddress server;
    private final int parallelism;
    private final CompletableFuture<Map<String, Object>> outcome = new CompletableFuture<>();
    private CompletableFuture<Boolean> nextCall = new CompletableFuture<>();
    private @Nullable FlinkJob waiting;
    private boolean taken;

    /** {@code server} is the address that the user gave. */
    public ManualBuild(ServerAddress server, int parallelism) {
        this.server = server;
        this.parallelism = parallelism;
        expectCall();
    }

    public ServerAddress server() {
        return server;
    }

    public int parallelism() {
        return parallelism;
    }

    /** True once. A build that is tried again runs where any other does. */
    public synchronized boolean take() {
        boolean first = !taken;
        taken = true;
        return first;
    }

    /** Leaves the job for the program's next call. */
    public synchronized FlinkRun offer(FlinkJob job) {
        waiting = job;
        // Its tasks fail at their next call, and the program cancels it when it sees that the build has ended.
        return new FlinkRun(outcome, () -> fail(ErrorCode.CANCELLED, "The job was cancelled"));
    }

    /** Returns the job to submit, once. */
    public synchronized Optional<FlinkJob> answer(ManualSubmission.Call call) {
        expectCall();
        if (call.error() != null) {
            fail(ErrorCode.UNAVAILABLE, call.error());
        } else if (call.ended()) {
            outcome.complete(Map.of());
        }
        Optional<FlinkJob> job = Optional.ofNullable(waiting);
        waiting = null;
        return job;
    }

    private void expectCall() {
        nextCall.complete(true);
        nextCall = new CompletableFuture<>();
        Future<?> unused = nextCall.completeOnTimeout(false, MAX_SILENCE.toSeconds(), TimeUnit.SECONDS)
                .thenAccept(called -> {
                    if (!called) {
                        fail(
                                ErrorCode.UNAVAILABLE,
                                "The `flink run` that began this build has ended or cannot reach the server");
                    }
                });
    }

    private void fail(ErrorCode code, String message) {
        outcome.completeExceptionally(new TesseraException(code, message));
    }
}
