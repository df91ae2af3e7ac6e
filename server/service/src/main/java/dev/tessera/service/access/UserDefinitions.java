package dev.tessera.service.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.coordinator.cube.CubeAdmin;
import dev.tessera.coordinator.cube.CubeApplier;
import dev.tessera.coordinator.cube.CubeFiles;
import dev.tessera.coordinator.cube.Drafts;
import dev.tessera.coordinator.project.ProjectTable;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.ingest.draft.Draft;
import dev.tessera.ingest.draft.DraftRequest;
import org.jspecify.annotations.Nullable;

/** Drafting, applying and editing one user's cube files. */
public final class UserDefinitions {
    private final Session session;
    private final CubeApplier applier;
    private final CubeFiles files;
    private final Drafts drafts;
    private final ProjectTable projects;
    private final AuditLog audit;

    /** Either {@code yes} or {@code rebuild} lets a change discard data; the second is for admins only. */
    public record Options(boolean dryRun, boolean yes, boolean rebuild) {
        CubeAdmin.Apply request(Session session, String text, String path, @Nullable String revision) {
            // A rebuild drops data, as `drop` does.
            session.require(rebuild ? Access.ADMINISTER : Access.BUILD);
            return new CubeAdmin.Apply(
                    text, path, session.user().id(), revision, dryRun, yes || rebuild, session.has(Access.ADMINISTER));
        }
    }

    public UserDefinitions(
            Session session,
            CubeApplier applier,
            CubeFiles files,
            Drafts drafts,
            ProjectTable projects,
            AuditLog audit) {
        this.session = session;
        this.applier = applier;
        this.files = files;
        this.drafts = drafts;
        this.projects = projects;
        this.audit = audit;
    }

    public CubeApplier.Applied apply(String text, String path, Options options) {
        return apply(options.request(session, text, path, null), session.user().project());
    }

    public CubeFiles.Definition definition(String name) {
        return files.shown(session.cube(Access.BUILD, name), session.user().id());
    }

    /** A cube that a project's own user made stays within the project's sources, whoever edits it. */
    public CubeApplier.Applied edit(String name, String text, String revision, Options options) {
        CubeState cube = session.cube(Access.BUILD, name);
        CubeFiles.Source source = files.edited(cube, text, revision);
        return apply(
                options.request(session, source.text(), source.path(), revision),
                source.confined() ? cube.model().project() : session.user().project());
    }

    public Draft draft(DraftRequest request) {
        session.require(Access.BUILD);
        String project = session.user().project();
        return drafts.draft(request, project == null ? null : projects.get(project));
    }

    private CubeApplier.Applied apply(CubeAdmin.Apply request, @Nullable String project) {
        CubeApplier.Applied applied = applier.apply(request, project == null ? null : projects.get(project));
        if (!request.dryRun()) {
            String detail = applied.change() + ", SHA-256 " + Hashing.sha256().hashString(request.text(), UTF_8)
                    + (applied.discards().isEmpty() ? "" : ", discarding " + String.join("; ", applied.discards()));
            audit.add(session.user(), new AuditLog.Change(applied.project(), "cube.apply", applied.name(), detail));
        }
        return applied;
    }
}
