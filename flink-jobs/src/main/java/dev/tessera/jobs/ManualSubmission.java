package dev.tessera.jobs;

import dev.tessera.client.Job;
import org.jspecify.annotations.Nullable;

/**
 * What {@code flink run tessera-jobs.jar} and the server say to each other, as JSON. It posts a {@link Request} to
 * {@code cubes/CUBE/flink/stream} or {@code cubes/CUBE/flink/build}, and for a build then {@link Call}s to
 * {@code jobs/JOB/flink} until that has ended.
 */
public final class ManualSubmission {
    private ManualSubmission() {}

    /** All but the submitter is for builds, and means what it does to {@code tessera build}. */
    public record Request(
            @Nullable Submitter submitter,
            @Nullable String from,
            @Nullable String to,
            boolean stale,
            boolean force,
            long maxRejects) {}

    /** Whether the build's Flink job has ended, and why if it has failed. */
    public record Call(boolean ended, @Nullable String error) {}

    /**
     * The answer to either.
     *
     * @param flinkJob to submit now, as {@link FlinkJob#encode} gives it
     */
    public record Reply(@Nullable Job build, @Nullable String flinkJob) {}
}
