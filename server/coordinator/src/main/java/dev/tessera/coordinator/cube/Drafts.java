package dev.tessera.coordinator.cube;

import dev.tessera.coordinator.project.AllowedSources;
import dev.tessera.coordinator.project.Project;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.draft.Draft;
import dev.tessera.ingest.draft.DraftRequest;
import dev.tessera.ingest.draft.Drafter;
import dev.tessera.ingest.source.ProjectSources;
import dev.tessera.realtime.kafka.TopicSample;
import dev.tessera.sql.cubefile.CubeFile;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Drafts cubes, one at a time for each project, since each holds its sample in memory. */
public final class Drafts {
    private final ProjectSources sources;
    private final Map<String, String> environment;

    /** By project; the server's admin has none. */
    private final Map<Optional<String>, Object> locks = new ConcurrentHashMap<>();

    public Drafts(ProjectSources sources, Map<String, String> environment) {
        this.sources = sources;
        this.environment = environment;
    }

    /**
     * A draft shows what its source holds, so it may read only what the user's own cube could.
     *
     * @param project the user's; null for the server's admin
     */
    public Draft draft(DraftRequest request, @Nullable Project project) {
        AllowedSources allowed = project == null ? null : new AllowedSources(project);
        Drafter drafter =
                new Drafter(sources.of(project == null ? CubeFile.DEFAULT_PROJECT : project.name()), Drafter.CELLS);
        Table.StreamSource topic = request.stream().orElse(null);
        if (topic == null) {
            Table.BatchSource batch = allowed == null ? request.batch() : allowed.confine(request.batch());
            return oneAtATime(project, () -> drafter.ofBatch(request, batch));
        }
        if (allowed != null) {
            allowed.check(topic);
        }
        return oneAtATime(project, () -> drafter.ofTopic(request, topic, TopicSample.read(topic, environment)));
    }

    private Draft oneAtATime(@Nullable Project project, Supplier<Draft> drafting) {
        synchronized (locks.computeIfAbsent(Optional.ofNullable(project).map(Project::name), first -> new Object())) {
            return drafting.get();
        }
    }
}
