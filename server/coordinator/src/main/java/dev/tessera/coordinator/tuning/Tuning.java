package dev.tessera.coordinator.tuning;

import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.core.model.Workload;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Segment;
import dev.tessera.merge.Merger;
import dev.tessera.store.catalog.Catalog;
import java.util.Locale;

/**
 * The job that applies advice. It writes the workload into the cube's model, where every later build, seal and merge finds
 * it, and then derives each segment's new cuboids from its stored ones. Run again, it skips the segments that are done.
 */
public final class Tuning {
    private final Catalog catalog;
    private final Advisor advisor;
    private final Merger merger;

    public Tuning(Catalog catalog, Advisor advisor, Merger merger) {
        this.catalog = catalog;
        this.advisor = advisor;
        this.merger = merger;
    }

    public String run(String cubeId, JobProgress progress) {
        progress.step("Reading the usage", 0);
        CubeState before = catalog.byId(cubeId);
        Workload workload = advisor.workload(before.model(), advisor.usage(cubeId));
        if (workload.demands().isEmpty()) {
            return "Nothing was changed: no query has read this cube's cuboids yet.";
        }
        catalog.tune(cubeId, workload);
        progress.log("Sets of dimensions to plan for: " + workload.demands().size());
        progress.step("Deriving cuboids", 0);
        int written = merger.refit(cubeId);
        return written == 0
                ? "The stored cuboids already suit the queries."
                : String.format(
                        Locale.ROOT,
                        "Segments given new cuboids: %,d. They took %,d bytes before, and take %,d now.",
                        written,
                        bytes(before),
                        bytes(catalog.byId(cubeId)));
    }

    private static long bytes(CubeState cube) {
        return Advisor.sealed(cube).stream().mapToLong(Segment::bytes).sum();
    }
}
