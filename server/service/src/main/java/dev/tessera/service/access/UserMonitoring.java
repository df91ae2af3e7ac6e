package dev.tessera.service.access;

import dev.tessera.client.Job;
import dev.tessera.coordinator.Monitoring;
import dev.tessera.coordinator.health.CubeHealth;
import dev.tessera.coordinator.health.HealthSummary;
import dev.tessera.coordinator.job.JobRequest;
import dev.tessera.coordinator.tuning.Advice;
import dev.tessera.coordinator.tuning.CuboidListing;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.service.history.UsageRecorder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The health, metrics and advice of one user's cubes. */
public final class UserMonitoring {
    private final Session session;
    private final Services services;

    UserMonitoring(Session session, Services services) {
        this.session = session;
        this.services = services;
    }

    /** The worst first; of one cube, of one project, or of all. */
    public List<CubeHealth> health(@Nullable String cube, @Nullable String project, CubeHealth.Filter filter) {
        String only = project == null ? null : session.project(project);
        List<CubeState> cubes = (cube == null ? session.cubes() : List.of(session.cube(cube)))
                .stream()
                        .filter(one -> only == null || one.model().project().equals(only))
                        .toList();
        return upToDate().health().of(cubes).stream().filter(filter::passes).toList();
    }

    public HealthSummary.Sent sendSummary() {
        session.require(Access.ADMINISTER);
        HealthSummary summary = upToDate().summary();
        return session.has(Access.SERVER) ? summary.sendAll() : summary.send(session.cubes());
    }

    /** A project's users get the series of its cubes, and none of the server's. */
    public String metrics() {
        return services.diagnostics().metrics().scrape(session.user().project());
    }

    public CuboidListing cuboids(String cube) {
        return upToDate().advisor().cuboids(session.cube(cube).id());
    }

    /** Advice quotes what other users' queries asked for. */
    public Advice advice(String cube) {
        session.require(Access.BUILD);
        return upToDate().advisor().advise(session.cube(cube).id());
    }

    public List<Advice> advice() {
        session.require(Access.BUILD);
        return upToDate().advisor().advise(session.cubes());
    }

    public Job applyAdvice(String name) {
        UserJobs jobs = session.jobs();
        CubeState cube = session.cube(name);
        services.diagnostics().usage().flush();
        return jobs.submit(JobRequest.of(JobRequest.Kind.TUNE, cube.id(), TimeRange.ALL));
    }

    /** Knowing of this server's latest queries. Those of others follow within {@link UsageRecorder#FLUSH_PAUSE}. */
    private Monitoring upToDate() {
        services.diagnostics().usage().flush();
        return services.coordinator().oversight();
    }
}
