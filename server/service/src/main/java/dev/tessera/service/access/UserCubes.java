package dev.tessera.service.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.coordinator.Coordinator;
import dev.tessera.coordinator.cube.CubeAdmin;
import dev.tessera.coordinator.cube.CubeFiles;
import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.cube.LateView;
import dev.tessera.coordinator.cube.PeriodBounds;
import dev.tessera.coordinator.cube.TimelineView;
import dev.tessera.coordinator.project.ProjectTable;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.ingest.draft.Draft;
import dev.tessera.ingest.draft.DraftRequest;
import dev.tessera.ingest.row.Reject;
import dev.tessera.merge.GarbageCollector;
import dev.tessera.merge.LateEvents;
import dev.tessera.realtime.StartOptions;
import dev.tessera.realtime.StreamStatus;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Defining one user's cubes, looking into them, and steering their streams. */
public final class UserCubes {
    private final Session session;
    private final Coordinator coordinator;
    private final ProjectTable projects;
    private final SourcePermissions permissions;
    private final LateEvents lateEvents;
    private final AuditLog audit;
    private final CubeFiles files;

    /** Either {@code yes} or {@code rebuild} lets a change discard data; the second is for admins only. */
    public record Options(boolean dryRun, boolean yes, boolean rebuild) {}

    UserCubes(Session session, Services services) {
        this.session = session;
        this.coordinator = services.coordinator();
        this.projects = services.tenancy().projects();
        this.permissions = services.tenancy().permissions();
        this.lateEvents = new LateEvents(services.storage().catalog());
        this.audit = services.audit();
        this.files =
                new CubeFiles(services.storage().database(), services.storage().json());
    }

    public CubeAdmin.Applied apply(String text, String path, Options options) {
        return apply(request(text, path, null, options), session.user().project());
    }

    public CubeFiles.Definition definition(String name) {
        return files.shown(cube(Access.BUILD, name), session.user().id());
    }

    /** A cube that a project's own user made stays within the project's sources, whoever edits it. */
    public CubeAdmin.Applied edit(String name, String text, String revision, Options options) {
        CubeState cube = cube(Access.BUILD, name);
        CubeFiles.Source source = files.edited(cube, text, revision);
        return apply(
                request(source.text(), source.path(), revision, options),
                source.confined() ? cube.model().project() : session.user().project());
    }

    public TimelineView timeline(String name) {
        return coordinator.views().timeline(cube(Access.INSPECT, name).id());
    }

    public List<LateView> lateEvents(String name, @Nullable String from, @Nullable String to) {
        CubeState cube = cube(Access.INSPECT, name);
        return LateView.of(LateEvents.held(cube, PeriodBounds.parse(cube.model(), from, to)));
    }

    /** Returns what was held. */
    public List<LateView> dropLateEvents(String name, @Nullable String from, @Nullable String to, boolean yes) {
        CubeState cube = cube(Access.BUILD, name);
        TimeRange range = PeriodBounds.parse(cube.model(), from, to);
        SortedMap<TimeRange, Long> held = LateEvents.held(cube, range);
        if (held.isEmpty()) {
            return List.of();
        }
        if (!yes) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "This would discard " + LateEvents.describe(held) + ". To go ahead, add --yes.");
        }
        SortedMap<TimeRange, Long> dropped = lateEvents.drop(cube.id(), range);
        audit.add(session.user(), AuditLog.Change.of(cube, "late.drop", LateEvents.describe(dropped)));
        return LateView.of(dropped);
    }

    private CubeAdmin.Apply request(String text, String path, @Nullable String revision, Options options) {
        // A rebuild drops data, as `drop` does.
        session.require(options.rebuild() ? Access.ADMINISTER : Access.BUILD);
        return new CubeAdmin.Apply(
                text,
                path,
                session.user().id(),
                revision,
                options.dryRun(),
                options.yes() || options.rebuild(),
                session.has(Access.ADMINISTER));
    }

    private CubeAdmin.Applied apply(CubeAdmin.Apply request, @Nullable String project) {
        CubeAdmin.Applied applied = project == null
                ? coordinator.admin().apply(request)
                : coordinator.admin().applyWithin(projects.get(project), request);
        if (!request.dryRun()) {
            String detail = applied.change() + ", SHA-256 " + Hashing.sha256().hashString(request.text(), UTF_8)
                    + (applied.discards().isEmpty() ? "" : ", discarding " + String.join("; ", applied.discards()));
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

    public GarbageCollector.Collected collectGarbage(boolean claim) {
        session.require(Access.SERVER);
        if (claim) {
            coordinator.garbage().claimStores();
            audit.add(session.user(), new AuditLog.Change(null, "gc.claim", "store", ""));
        }
        GarbageCollector.Collected collected = coordinator.garbage().collect();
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
