package dev.tessera.jobs;

import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.io.network.netty.exception.RemoteTransportException;
import org.apache.flink.runtime.jobmanager.scheduler.NoResourceAvailableException;
import org.apache.flink.runtime.jobmaster.JobMasterException;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.rpc.exceptions.RecipientUnreachableException;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.FlinkExpectedException;
import org.apache.flink.util.SerializedThrowable;

/** A submitted job. */
public final class FlinkRun {
    private static final Duration CANCEL_WAIT = Duration.ofSeconds(30);
    /** Flink has no one exception for it: these are a missed heartbeat, a shutdown, and broken connections. */
    private static final List<Class<? extends Exception>> LOST_WORKER = List.of(
            TimeoutException.class,
            JobMasterException.class,
            FlinkExpectedException.class,
            RemoteTransportException.class,
            RecipientUnreachableException.class);

    private final CompletableFuture<Map<String, Object>> accumulators;
    private final Runnable cancel;

    public FlinkRun(CompletableFuture<Map<String, Object>> accumulators, Runnable cancel) {
        this.accumulators = accumulators;
        this.cancel = cancel;
    }

    public static FlinkRun of(CompletableFuture<JobResult> result, Runnable cancel) {
        return new FlinkRun(result.thenApply(FlinkRun::accumulatorsOf), cancel);
    }

    /** What a job's task threw, or else its failure in words. */
    public static TesseraException explain(Throwable failure) {
        ClassLoader classes = FlinkRun.class.getClassLoader();
        boolean lostWorker = false;
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            for (Throwable original : Throwables.getCausalChain(SerializedThrowable.get(cause, classes))) {
                if (original instanceof TesseraException known) {
                    return known;
                }
                lostWorker |= showsLostWorker(original);
                if (original instanceof NoResourceAvailableException) {
                    return new TesseraException(
                            ErrorCode.UNAVAILABLE,
                            "Flink has too few free slots for the job; add task managers, or lower `flink.parallelism`",
                            failure);
                }
            }
        }
        if (lostWorker) {
            return new TesseraException(
                    ErrorCode.UNAVAILABLE,
                    "Flink lost a task manager during the job: "
                            + Throwables.getRootCause(failure).getMessage(),
                    failure);
        }
        return new TesseraException(
                ErrorCode.INTERNAL, "The Flink job failed: " + Throwables.getRootCause(failure), failure);
    }

    public boolean ended() {
        return accumulators.isDone();
    }

    /** Why it has ended, unless it runs or has finished. */
    public Optional<TesseraException> failure() {
        return accumulators
                .handle((values, failure) -> Optional.ofNullable(failure).map(FlinkRun::explain))
                .getNow(Optional.empty());
    }

    /** Waits for the job to finish, and returns its accumulators. If it fails, this throws what its task threw. */
    public Map<String, Object> await() throws InterruptedException {
        try {
            return accumulators.get();
        } catch (ExecutionException e) {
            throw explain(e);
        }
    }

    /** Cancels the job unless it has ended, without waiting. */
    public void abandon() {
        if (!ended()) {
            cancel.run();
        }
    }

    /** Cancels the job unless it has ended, and gives its tasks some time to stop. */
    public void cancel() {
        abandon();
        accumulators
                .handle((values, failure) -> true)
                .completeOnTimeout(false, CANCEL_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** A bare FlinkException is what Flink gives as the reason when it takes a task manager's slots away. */
    private static boolean showsLostWorker(Throwable cause) {
        return (cause.getClass() == FlinkException.class && cause.getCause() == null)
                || LOST_WORKER.stream().anyMatch(type -> type.isInstance(cause));
    }

    private static Map<String, Object> accumulatorsOf(JobResult result) {
        if (!result.isSuccess()) {
            throw result.getSerializedThrowable()
                    .map(FlinkRun::explain)
                    .orElseGet(() -> new TesseraException(ErrorCode.CANCELLED, "The job was cancelled in Flink"));
        }
        try {
            return result.toJobExecutionResult(FlinkRun.class.getClassLoader()).getAllAccumulatorResults();
        } catch (JobExecutionException | IOException | ClassNotFoundException e) {
            throw explain(e);
        }
    }
}
