package dev.tessera.service.access;

import dev.tessera.coordinator.build.BuildLauncher;
import dev.tessera.coordinator.cube.Streams;
import dev.tessera.coordinator.job.JobRequest;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.ManualSubmission;
import dev.tessera.jobs.Submitter;
import java.time.Duration;
import java.util.Optional;

/** Gives a user's {@code flink run} the jobs to submit. They hold the token of tasks, which reaches every project. */
public final class ManualJobs {
    private final Session session;
    private final Streams streams;
    private final BuildLauncher launcher;
    private final SourcePermissions permissions;
    private final AuditLog audit;

    public ManualJobs(
            Session session, Streams streams, BuildLauncher launcher, SourcePermissions permissions, AuditLog audit) {
        this.session = session;
        this.streams = streams;
        this.launcher = launcher;
        this.permissions = permissions;
        this.audit = audit;
    }

    public ManualSubmission.Reply stream(String name, Submitter submitter) {
        CubeState cube = session.cube(name);
        permissions.requireStream(cube);
        FlinkJob job = streams.handOver(cube, submitter);
        audit.add(session.user(), AuditLog.Change.of(cube, "stream.start", "by hand"));
        return new ManualSubmission.Reply(null, job.encode());
    }

    public ManualSubmission.Reply build(JobRequest request, Submitter submitter) {
        return new ManualSubmission.Reply(
                launcher.startManual(submitter, () -> session.jobs().submit(request)), null);
    }

    public ManualSubmission.Reply follow(String jobId, ManualSubmission.Call call) {
        Optional<FlinkJob> job = launcher.answer(jobId, call);
        return new ManualSubmission.Reply(
                session.jobs().await(jobId, Duration.ZERO),
                job.map(FlinkJob::encode).orElse(null));
    }
}
