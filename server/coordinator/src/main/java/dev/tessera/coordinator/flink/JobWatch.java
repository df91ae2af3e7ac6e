package dev.tessera.coordinator.flink;

import com.google.common.base.Stopwatch;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.FlinkRun;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.jobmaster.JobResult;

/** What is known of one job on an external cluster, from its submission to its end. Safe for many threads. */
final class JobWatch {
    /** A job manager that takes over lists its jobs only once it has recovered them. */
    private static final Duration RECOVERY = Duration.ofSeconds(5);
    /** A submission whose reply was lost may still be under way. */
    private static final Duration ARRIVAL = Duration.ofSeconds(30);

    final String id;
    /** Whether it is worth waiting for through any outage. */
    final boolean lasting;

    final CompletableFuture<JobResult> result = new CompletableFuture<>();
    private final Stopwatch missing = Stopwatch.createUnstarted();
    private Stage stage = Stage.QUEUED;
    private boolean unwanted;

    private enum Stage {
        QUEUED,
        SENDING,
        SENT,
        SEEN
    }

    JobWatch(String id, boolean lasting) {
        this.id = id;
        this.lasting = lasting;
    }

    FlinkRun run() {
        return FlinkRun.of(result, this::abandon);
    }

    /** False if it has been given up meanwhile, and must not be sent. */
    synchronized boolean beginSending() {
        stage = Stage.SENDING;
        return !result.isDone();
    }

    /** The submission has been answered, or never will be. */
    synchronized void sent() {
        stage = stage == Stage.SENDING ? Stage.SENT : stage;
    }

    synchronized void seen() {
        stage = Stage.SEEN;
        missing.reset();
    }

    /** Notes that Flink does not list it, and says whether that has gone on for too long. */
    synchronized boolean lost() {
        if (stage.compareTo(Stage.SENT) >= 0 && !missing.isRunning()) {
            missing.start();
        }
        return missing.elapsed().compareTo(stage == Stage.SEEN ? RECOVERY : ARRIVAL) > 0;
    }

    synchronized boolean unwanted() {
        return unwanted;
    }

    private synchronized void abandon() {
        unwanted = true;
        if (stage == Stage.QUEUED) {
            result.completeExceptionally(new TesseraException(ErrorCode.CANCELLED, "The job was cancelled"));
        }
    }
}
