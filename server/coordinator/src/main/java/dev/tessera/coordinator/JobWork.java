package dev.tessera.coordinator;

import static java.util.Objects.requireNonNull;

import dev.tessera.coordinator.build.BuildOrder;
import dev.tessera.coordinator.build.Builds;
import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.coordinator.job.JobRequest;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.coordinator.tuning.Tuning;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.merge.Expiry;
import dev.tessera.merge.Merger;
import dev.tessera.merge.Rollback;
import dev.tessera.store.catalog.FilePins;
import java.util.List;

/** What each kind of job does. */
final class JobWork implements Jobs.Work {
    private final Storage storage;
    private final CubeViews views;
    private final Builds builds;
    private final ScheduledBuild scheduled;
    private final Merger merger;
    private final Tuning tuning;
    private final Quotas quotas;
    private final SourcePermissions permissions;
    private final Expiry expiry;

    JobWork(
            Storage storage,
            CubeViews views,
            Builds builds,
            ScheduledBuild scheduled,
            Merger merger,
            Tuning tuning,
            Quotas quotas,
            SourcePermissions permissions,
            Expiry expiry) {
        this.storage = storage;
        this.views = views;
        this.builds = builds;
        this.scheduled = scheduled;
        this.merger = merger;
        this.tuning = tuning;
        this.quotas = quotas;
        this.permissions = permissions;
        this.expiry = expiry;
    }

    @Override
    public String run(JobRequest request, JobProgress progress) throws InterruptedException {
        return switch (request.kind()) {
            case BUILD -> build(request, progress);
            case SCHEDULED_BUILD -> scheduled.run(request.cubeId(), requireNonNull(request.due()), progress);
            case MERGE -> quotas.inTurn(request.cubeId(), () -> merge(request, progress));
            case REFIT -> {
                progress.step("Deriving cuboids", 0);
                yield quotas.inTurn(
                        request.cubeId(),
                        () -> "Segments rewritten with the new cuboids: " + merger.refit(request.cubeId()) + ".");
            }
            case TUNE -> quotas.inTurn(request.cubeId(), () -> tuning.run(request.cubeId(), progress));
            case ROLLBACK ->
                "Rolled back "
                        + TimeRange.describe(
                                new Rollback(storage.catalog(), storage.clock().earliest())
                                        .run(request.cubeId(), request.range()))
                        + ".";
        };
    }

    private String build(JobRequest request, JobProgress progress) throws InterruptedException {
        permissions.requireBuild(storage.catalog().byId(request.cubeId()));
        List<TimeRange> ranges = List.of(request.range());
        if (request.stale()) {
            try (FilePins.Pin lease = storage.leases().hold()) {
                CubeState cube = storage.catalog().byId(request.cubeId());
                ranges = TimeRange.intersect(views.stale(cube.model(), cube.timeline()), ranges);
            }
            if (ranges.isEmpty()) {
                return "Nothing is stale.";
            }
        }
        return builds.run(request.cubeId(), BuildOrder.of(ranges, request.force(), request.maxRejects()), progress)
                .summary();
    }

    private String merge(JobRequest request, JobProgress progress) {
        String cubeId = request.cubeId();
        int before = views.segments(storage.catalog().byId(cubeId)).size();
        progress.step("Merging", 0);
        expiry.run(cubeId);
        int written = request.range().equals(TimeRange.ALL)
                ? merger.sealAll(cubeId) + merger.mergeDue(cubeId)
                : merger.mergeRange(cubeId, request.range());
        return written == 0
                ? "Nothing needed merging."
                : "Merged. Segments: " + before + " before, "
                        + views.segments(storage.catalog().byId(cubeId)).size() + " now.";
    }
}
