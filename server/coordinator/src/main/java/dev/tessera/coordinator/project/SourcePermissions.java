package dev.tessera.coordinator.project;

import dev.tessera.coordinator.cube.CubeFiles;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Schedule;
import dev.tessera.core.model.Table;
import dev.tessera.core.timeline.CubeState;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * What an applied cube may read or call now. One that a project's user applied is held to the project's present
 * {@link AllowedSources}; one that the server's admin applied may use anything.
 */
public final class SourcePermissions {
    private final ProjectTable projects;
    private final CubeFiles files;

    public SourcePermissions(ProjectTable projects, CubeFiles files) {
        this.projects = projects;
        this.files = files;
    }

    /** A source of a project's user, confined to the folders that are allowed now; or {@link ErrorCode#FORBIDDEN}. */
    public Table.BatchSource confine(String project, Table.BatchSource source) {
        return new AllowedSources(projects.get(project)).confine(source);
    }

    /** A build needs the topic too, since it waits for the stream and is compared with it. */
    public void requireBuild(CubeState cube) {
        forbid(refusal(cube, AllowedSources::checkBuild));
    }

    public void requireStream(CubeState cube) {
        forbid(streamRefusal(cube));
    }

    public Optional<String> streamRefusal(CubeState cube) {
        return refusal(cube, AllowedSources::checkStream);
    }

    /** Whether the webhook of the cube's schedule may be called. */
    public boolean mayNotify(CubeState cube) {
        Schedule schedule = cube.model().lifecycle().schedule();
        return schedule == null
                || refusal(cube, (allowed, model) -> allowed.checkWebhook(schedule))
                        .isEmpty();
    }

    boolean confined(CubeState cube) {
        return files.confined(cube);
    }

    private Optional<String> refusal(CubeState cube, BiConsumer<AllowedSources, CubeModel> check) {
        if (confined(cube)) {
            try {
                check.accept(new AllowedSources(projects.get(cube.model().project())), cube.model());
            } catch (TesseraException e) {
                if (e.code() != ErrorCode.FORBIDDEN) {
                    throw e;
                }
                return Optional.of(e.getMessage());
            }
        }
        return Optional.empty();
    }

    private static void forbid(Optional<String> refusal) {
        if (refusal.isPresent()) {
            throw AllowedSources.forbidden(refusal.get());
        }
    }
}
