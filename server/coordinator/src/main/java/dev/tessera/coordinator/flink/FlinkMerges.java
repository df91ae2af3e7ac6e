package dev.tessera.coordinator.flink;

import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.FlinkSettings;
import dev.tessera.jobs.MergeJob;
import dev.tessera.merge.MergeShard;
import dev.tessera.merge.RemoteMerger;
import dev.tessera.store.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Sends large merges to an external cluster. The embedded one has only the cores that the merger has anyway. */
public final class FlinkMerges implements RemoteMerger {
    private final FlinkCluster flink;
    private final Supplier<ServerAddress> server;
    private final Json json;
    private final Set<String> cubeIds = ConcurrentHashMap.newKeySet();

    public FlinkMerges(FlinkCluster flink, Supplier<ServerAddress> server, Json json) {
        this.flink = flink;
        this.server = server;
        this.json = json;
    }

    /** Whether a merge of the cube runs on the cluster, or waits there. */
    public boolean has(String cubeId) {
        return cubeIds.contains(cubeId);
    }

    @Override
    public Optional<List<PartRef>> write(CubeState cube, List<MergeShard> shards) {
        FlinkSettings settings = flink.settings();
        List<PartRef> inputs = shards.stream()
                .flatMap(shard -> shard.inputs().stream())
                .map(MergeShard.Input::part)
                .toList();
        if (settings.external() == null
                || inputs.isEmpty()
                || inputs.stream().anyMatch(PartRef::inline)
                || inputs.stream().mapToLong(PartRef::bytes).sum()
                        < settings.external().mergeBytes()) {
            return Optional.empty();
        }
        MergeJob job = new MergeJob(
                settings.forTasks(server.get()),
                cube.id(),
                cube.definition(),
                shards.stream().map(json::text).toList(),
                Math.min(shards.size(), flink.parallelism(cube.model())));
        FlinkRun run = flink.submit(FlinkJob.of("merge", cube.model(), job, settings));
        cubeIds.add(cube.id());
        try {
            return Optional.of(job.parts(run.await()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while merging on Flink", e);
        } finally {
            cubeIds.remove(cube.id());
            run.abandon();
        }
    }
}
