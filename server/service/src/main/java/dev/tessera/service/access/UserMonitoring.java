package dev.tessera.service.access;

import dev.tessera.client.Job;
import dev.tessera.coordinator.health.CubeHealth;
import dev.tessera.coordinator.health.Health;
import dev.tessera.coordinator.health.HealthSummary;
import dev.tessera.coordinator.job.JobRequest;
import dev.tessera.coordinator.tuning.Advice;
import dev.tessera.coordinator.tuning.Advisor;
import dev.tessera.coordinator.tuning.CuboidListing;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.service.history.UsageRecorder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The health and advice of one user's cubes. They know of this server's latest queries; those of other servers follow within
 * {@link UsageRecorder#FLUSH_PAUSE}.
 */
public final class UserMonitoring {
    private final Session session;
    private final Health health;
    private final HealthSummary summary;
    private final Advisor advisor;
    private final UsageRecorder usage;

    public UserMonitoring(Session session, Health health, HealthSummary summary, Advisor advisor, UsageRecorder usage) {
        this.session = session;
        this.health = health;
        this.summary = summary;
        this.advisor = advisor;
        this.usage = usage;
    }

    /** The worst first; of one cube, of one project, or of all. */
    public List<CubeHealth> health(@Nullable String cube, @Nullable String project, CubeHealth.Filter filter) {
        String only = project == null ? null : session.project(project);
        List<CubeState> cubes = (cube == null ? session.cubes() : List.of(session.cube(cube)))
                .stream()
                        .filter(one -> only == null || one.model().project().equals(only))
                        .toList();
        usage.flush();
        return health.of(cubes).stream().filter(filter::passes).toList();
    }

    public HealthSummary.Sent sendSummary() {
        session.require(Access.ADMINISTER);
        usage.flush();
        return session.has(Access.SERVER) ? summary.sendAll() : summary.send(session.cubes());
    }

    public CuboidListing cuboids(String cube) {
        usage.flush();
        return advisor.cuboids(session.cube(cube).id());
    }

    /** Advice quotes what other users' queries asked for. */
    public Advice advice(String cube) {
        session.require(Access.BUILD);
        usage.flush();
        return advisor.advise(session.cube(cube).id());
    }

    public List<Advice> advice() {
        session.require(Access.BUILD);
        usage.flush();
        return advisor.advise(session.cubes());
    }

    public Job applyAdvice(String name) {
        UserJobs jobs = session.jobs();
        CubeState cube = session.cube(name);
        usage.flush();
        return jobs.submit(JobRequest.of(JobRequest.Kind.TUNE, cube.id(), TimeRange.ALL));
    }
}
