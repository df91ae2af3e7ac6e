package dev.tessera.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.coordinator.Coordinator;
import dev.tessera.coordinator.cube.CubeAdmin;
import dev.tessera.coordinator.cube.CubeFiles;
import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.cube.TimelineView;
import dev.tessera.coordinator.project.ProjectTable;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.ingest.Reject;
import dev.tessera.ingest.draft.Draft;
import dev.tessera.ingest.draft.DraftRequest;
import dev.tessera.merge.GarbageCollector;
import dev.tessera.realtime.StartOptions;
import dev.tessera.realtime.StreamStatus;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Defining one user's cubes, looking into them, and steering their streams. */
public final class UserCubes {
    private final Session session;
    private final Coordinator coordinator;
    private final ProjectTable projects;
    private final SourcePermissions permissions;
    private final AuditLog audit;
    private final CubeFiles files;

    /** A change to the text of a {@link #definition}, made from that {@code revision}. */
    public record Edit(String text, String revision, boolean dryRun, boolean rebuild) {}

    UserCubes(Session session, Services services) {
        this.session = session;
        this.coordinator = services.coordinator();
        this.projects = services.tenancy().projects();
        this.permissions = services.tenancy().permissions();
        this.audit = services.audit();
        this.files =
                new CubeFiles(services.storage().database(), services.storage().json());
    }

    public CubeAdmin.Applied apply(String text, String path, boolean dryRun, boolean rebuild) {
        User user = session.user();
        return apply(new CubeAdmin.Apply(text, path, user.id(), null, dryRun, rebuild), user.project());
    }

    public CubeFiles.Definition definition(String name) {
        return files.shown(cube(Access.BUILD, name), session.user().id());
    }

    /** A cube that a project's own user made stays within the project's sources, whoever edits it. */
    public CubeAdmin.Applied edit(String name, Edit edit) {
        CubeState cube = cube(Access.BUILD, name);
        CubeFiles.Source source = files.edited(cube, edit.text(), edit.revision());
        return apply(
                new CubeAdmin.Apply(
                        source.text(),
                        source.path(),
                        session.user().id(),
                        edit.revision(),
                        edit.dryRun(),
                        edit.rebuild()),
                source.confined() ? cube.model().project() : session.user().project());
    }

    public TimelineView timeline(String name) {
        return coordinator.views().timeline(cube(Access.INSPECT, name).id());
    }

    private CubeAdmin.Applied apply(CubeAdmin.Apply request, @Nullable String project) {
        // A rebuild drops data, as `drop` does.
        session.require(request.rebuild() ? Access.ADMINISTER : Access.BUILD);
        CubeAdmin.Applied applied = project == null
                ? coordinator.admin().apply(request)
                : coordinator.admin().applyWithin(projects.get(project), request);
        if (!request.dryRun()) {
            String detail = applied.change() + ", SHA-256 " + Hashing.sha256().hashString(request.text(), UTF_8);
            audit.add(session.user(), new AuditLog.Change(applied.project(), "cube.apply", applied.name(), detail));
        }
        return applied;
    }

    public Draft draft(DraftRequest request) {
        session.require(Access.BUILD);
        String project = session.user().project();
        return coordinator.drafts().draft(request, project == null ? null : projects.get(project));
    }

    public CubeViews.CubeView drop(String name) {
        return change(Access.ADMINISTER, name, "cube.drop", cube -> {
            CubeViews.CubeView dropped = coordinator.views().cube(cube);
            coordinator.admin().drop(cube);
            return dropped;
        });
    }

    public CubeViews.CubeView setEnabled(String name, boolean enabled) {
        return change(Access.ADMINISTER, name, enabled ? "cube.enable" : "cube.disable", cube -> {
            if (enabled) {
                session.requireSourcesIfDisabled(cube);
            }
            coordinator.switches().set(cube, enabled);
            coordinator.streams().supervise();
            return coordinator.views().cube(cube);
        });
    }

    /** Rejects are whole source records, with the fields that the cube leaves out. */
    public List<Reject> rejects(String name) {
        return coordinator.rejects(cube(Access.BUILD, name));
    }

    public List<CubeViews.ReportView> reconciliation(String name) {
        return coordinator.reconciliation(cube(Access.INSPECT, name));
    }

    public StreamStatus stream(String name) {
        return coordinator.streams().status(cube(Access.INSPECT, name));
    }

    public StreamStatus startStream(String name, StartOptions options) {
        CubeState cube = cube(Access.BUILD, name);
        permissions.requireStream(cube);
        StreamStatus status = coordinator.streams().start(cube, options);
        String detail = (options.from() == null ? "" : "from " + options.from())
                + (options.acceptLoss() ? " accepting loss" : "");
        audit.add(session.user(), AuditLog.Change.of(cube, "stream.start", detail.strip()));
        return status;
    }

    public StreamStatus stopStream(String name) {
        return change(Access.BUILD, name, "stream.stop", coordinator.streams()::stop);
    }

    public GarbageCollector.Collected collectGarbage() {
        session.require(Access.SERVER);
        GarbageCollector.Collected collected = coordinator.collectGarbage();
        audit.add(session.user(), new AuditLog.Change(null, "gc", "store", collected.files() + " files"));
        return collected;
    }

    private <T> T change(Access access, String name, String action, Function<CubeState, T> change) {
        CubeState cube = cube(access, name);
        T result = change.apply(cube);
        audit.add(session.user(), AuditLog.Change.of(cube, action, ""));
        return result;
    }

    private CubeState cube(Access access, String name) {
        session.require(access);
        return session.cube(name);
    }
}
