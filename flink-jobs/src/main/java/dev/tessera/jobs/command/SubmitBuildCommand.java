package dev.tessera.jobs.command;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.client.ApiClient;
import dev.tessera.client.Job;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.ManualSubmission;
import dev.tessera.jobs.Submitter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.flink.core.execution.JobClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The server plans, reconciles and publishes as for any build; this submits the Flink job and reports its end. */
@Command(name = "build", description = "Build a cube and wait, as `tessera build` does.", sortOptions = false)
final class SubmitBuildCommand implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(300);

    @Spec
    CommandSpec spec;

    @Mixin
    Target target;

    @Option(names = "--from", paramLabel = "T", description = "The start of the first period.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "T", description = "The end of the last period.")
    @Nullable
    String to;

    @Option(names = "--stale", description = "Only the periods that lack a field of the cube.")
    boolean stale;

    @Option(names = "--force", description = "Publish periods that reconciliation would hold back.")
    boolean force;

    @Option(names = "--max-rejects", paramLabel = "N", description = "Skip up to this many bad rows.")
    long maxRejects;

    @Override
    public Integer call() throws Exception {
        Submitter submitter = target.submitter();
        ApiClient server = Target.connect(submitter);
        ManualSubmission.Request request = new ManualSubmission.Request(submitter, from, to, stale, force, maxRejects);
        Job build = follow(
                server,
                requireNonNull(Target.ask(server, target.path("build"), request).build()));
        PrintWriter out = spec.commandLine().getOut();
        build.outcome().warnings().forEach(warning -> out.println("warning: " + warning));
        if (build.state() != Job.State.SUCCEEDED) {
            throw new TesseraException(
                    ErrorCode.CANCELLED, requireNonNull(build.outcome().error()));
        }
        out.println(build.outcome().summary());
        return 0;
    }

    /** Submitting takes as long as the upload of this jar, so the calls that keep the build alive go on beside it. */
    private static Job follow(ApiClient server, Job begun) throws InterruptedException {
        CompletableFuture<JobClient> submitted = new CompletableFuture<>();
        CompletableFuture<ManualSubmission.Call> ended = submitted
                .thenCompose(JobClient::getJobExecutionResult)
                .handle((result, failure) -> new ManualSubmission.Call(
                        true, failure == null ? null : FlinkRun.explain(failure).getMessage()));
        CompletableFuture<Optional<String>> offered = new CompletableFuture<>();
        CompletableFuture<Job> build = CompletableFuture.supplyAsync(
                () -> converse(server, begun.id(), offered, ended), work -> new Thread(work, "tessera-build").start());
        Future<?> unused = build.whenComplete((job, failure) -> offered.complete(Optional.empty()));
        try {
            // Flink lets only the program's own thread submit.
            offered.join().ifPresent(job -> submit(job, submitted));
            return build.get();
        } catch (ExecutionException e) {
            throw FlinkRun.explain(e);
        } finally {
            if (!ended.isDone()) {
                unused = submitted.thenCompose(JobClient::cancel);
            }
        }
    }

    private static void submit(String job, CompletableFuture<JobClient> submitted) {
        try {
            submitted.complete(Environments.holding(job).executeAsync());
        } catch (Exception e) {
            submitted.completeExceptionally(e);
        }
    }

    private static Job converse(
            ApiClient server,
            String jobId,
            CompletableFuture<Optional<String>> offered,
            CompletableFuture<ManualSubmission.Call> ended) {
        while (true) {
            ManualSubmission.Reply reply = Target.ask(
                    server,
                    ApiClient.path("jobs", jobId, "flink"),
                    ended.getNow(new ManualSubmission.Call(false, null)));
            Job build = requireNonNull(reply.build());
            if (!build.state().active()) {
                return build;
            }
            if (reply.flinkJob() != null) {
                offered.complete(Optional.of(reply.flinkJob()));
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }
}
