package dev.tessera.coordinator.cube;

import com.google.common.collect.Maps;
import dev.tessera.batch.SizeEstimator;
import dev.tessera.coordinator.job.JobRequest;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.coordinator.project.AllowedSources;
import dev.tessera.coordinator.project.Project;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.schedule.Scheduler;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.cubing.CuboidPlanner;
import dev.tessera.core.cubing.Lattice;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.segment.DimensionSet;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.dict.DictionaryService;
import dev.tessera.ingest.source.ProjectSources;
import dev.tessera.merge.Expiry;
import dev.tessera.sql.cubefile.CubeFile;
import dev.tessera.sql.yaml.Entry;
import dev.tessera.store.catalog.FilePins;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Creates, changes and drops cubes, one change at a time. */
public final class CubeAdmin {
    private final Storage storage;
    private final ProjectSources sources;
    private final LookupRefresher lookups;
    private final CubeViews views;
    private final Streams streams;
    private final Jobs jobs;
    private final Scheduler scheduler;
    private final Expiry expiry;
    private final Quotas quotas;
    private final DictionaryService dictionaries;
    private final SizeEstimator sizes;
    private final CubeFiles files;

    /**
     * A cube file to apply.
     *
     * @param path where the text came from; paths in it are relative to that
     * @param author a user's id
     * @param revision for an edit, the one that it began from
     * @param confirmed whether the change may discard data
     * @param mayReplace whether the author has the right to discard a whole cube
     */
    public record Apply(
            String text,
            String path,
            String author,
            @Nullable String revision,
            boolean dryRun,
            boolean confirmed,
            boolean mayReplace) {}

    /** What {@link #define} did, or in a dry run would do. */
    private record Defined(Change change, List<TimeRange> stale, List<String> discards, Optional<CubeState> stored) {}

    /** What a change would discard of a cube, as it was before the sources were read. */
    private record Checked(Optional<CubeState> cube, List<String> discards) {
        boolean holdsFor(CubeState present) {
            return cube.filter(then -> then.id().equals(present.id()) && then.definition() == present.definition())
                    .isPresent();
        }
    }

    /**
     * What a change did or would do.
     *
     * @param cuboids those that the rules require, or in a dry run those that a sample of the source gets
     * @param plansMore whether builds may add others within the budget
     * @param discards what is lost by the change
     */
    public record Applied(
            String name,
            String project,
            String change,
            int cuboids,
            boolean plansMore,
            @Nullable Long estimatedBytes,
            List<CubeViews.RangeView> stale,
            List<String> discards,
            boolean streaming) {}

    private enum Change {
        CREATED,
        CHANGED,
        UNCHANGED,
        REBUILT
    }

    public CubeAdmin(
            Storage storage,
            ProjectSources sources,
            LookupRefresher lookups,
            CubeViews views,
            Streams streams,
            Jobs jobs,
            Scheduler scheduler,
            Expiry expiry,
            Quotas quotas,
            DictionaryService dictionaries,
            SizeEstimator sizes) {
        this.storage = storage;
        this.sources = sources;
        this.lookups = lookups;
        this.views = views;
        this.streams = streams;
        this.jobs = jobs;
        this.scheduler = scheduler;
        this.expiry = expiry;
        this.quotas = quotas;
        this.dictionaries = dictionaries;
        this.sizes = sizes;
        this.files = new CubeFiles(storage.database(), storage.json());
    }

    /** For the server's admin, whose cubes may be in any project and read anything. */
    public Applied apply(Apply request) {
        // Known beforehand, since columns are inferred as the project's proxy user.
        String project = Entry.parse(
                        request.text(), String.valueOf(Path.of(request.path()).getFileName()))
                .find("project")
                .map(Entry::name)
                .orElse(CubeFile.DEFAULT_PROJECT);
        return apply(read(request, project, UnaryOperator.identity()), request, false);
    }

    /** For a user of one project. No source is touched before it is known to be allowed. */
    public Applied applyWithin(Project project, Apply request) {
        AllowedSources allowed = new AllowedSources(project);
        CubeModel model = allowed.confine(read(request, project.name(), allowed::confine));
        ProjectRules.requireWithin(project.name(), model, storage.catalog());
        return apply(model, request, true);
    }

    private CubeModel read(Apply request, String defaultProject, UnaryOperator<Table.BatchSource> confine) {
        Path file = Path.of(request.path()).toAbsolutePath();
        return CubeFile.read(
                request.text(),
                String.valueOf(file.getFileName()),
                Objects.requireNonNullElse(file.getParent(), file),
                defaultProject,
                source -> sources.of(defaultProject).inferColumns(confine.apply(source)),
                name -> storage.catalog().find(name).map(CubeState::model));
    }

    private Applied apply(CubeModel model, Apply request, boolean confined) {
        Optional.ofNullable(model.lifecycle().store())
                .ifPresent(store -> storage.blobs().require(store, ErrorCode.INVALID_CUBE));
        streams.check(model);
        if (storage.catalog().find(model.name()).isEmpty()) {
            quotas.requireRoom(model.project());
        }

        try (FilePins.Pin lease = storage.leases().hold()) {
            Optional<CubeState> old = storage.catalog().find(model.name());
            List<String> discards = old.map(cube -> discards(cube, model)).orElse(List.of());
            Map<String, PartRef> snapshots = lookups.snapshotsToApply(model);
            Optional<CuboidPlanner.Estimate> estimate = request.dryRun()
                            && model.fact().batch() != null
                            && snapshots.size() == model.lookups().size()
                    ? sizes.estimate(model, Maps.transformValues(snapshots, storage.parts()::open))
                    : Optional.empty();
            Defined defined = define(model, snapshots, request, confined, new Checked(old, discards));
            // This waits for Kafka, so it must not hold up the changes of others.
            boolean streaming = defined.stored().map(streams::followDefinition).orElse(model.fact().stream() != null);
            return new Applied(
                    model.name(),
                    model.project(),
                    defined.change().name().toLowerCase(Locale.ROOT),
                    estimate.map(CuboidPlanner.Estimate::cuboids)
                            .orElseGet(() -> requiredCuboids(model).size()),
                    estimate.isEmpty() && model.cuboids().budget() > 0,
                    estimate.map(CuboidPlanner.Estimate::bytes).orElse(null),
                    defined.stale().stream().map(CubeViews.RangeView::of).toList(),
                    defined.discards(),
                    streaming);
        }
    }

    public synchronized void drop(CubeState cube) {
        storage.catalog().drop(cube.id());
        jobs.cancelAll(cube.id());
        streams.supervise();
    }

    /**
     * Deletes the dictionaries that nothing can need, and returns the bytes freed. One outlives its measure: segments
     * keep the ids, and would use them if the measure came back.
     */
    public synchronized long collectDictionaries() {
        for (String name : dictionaries.names()) {
            String owner = name.substring(0, name.lastIndexOf('/') + 1);
            if (storage.catalog().cubes().stream()
                    .map(CubeState::model)
                    .noneMatch(model -> (model.project() + "/" + model.name() + "/")
                            .regionMatches(true, 0, owner, 0, owner.length()))) {
                dictionaries.drop(name, storage.database());
            }
        }
        return dictionaries.collect();
    }

    /** Checks again, now that no other change can come between, what was checked before the sources were read. */
    private synchronized Defined define(
            CubeModel written, Map<String, PartRef> snapshots, Apply request, boolean confined, Checked checked) {
        if (confined) {
            ProjectRules.requireWithin(written.project(), written, storage.catalog());
        }
        if (request.revision() != null) {
            files.requireRevision(storage.catalog().named(written.name()), request.revision());
        }
        CubeState old = storage.catalog().find(written.name()).orElse(null);
        CubeState kept = old == null || Discards.replaces(old.model(), written) ? null : old;
        // What tuning has learned is no part of the cube file, and outlives a change to it.
        CubeModel model =
                kept == null ? written : written.tunedFor(kept.model().cuboids().workload());
        ProjectRules.check(model, storage.catalog().cubes());
        Change change = old == null ? Change.CREATED : changeOf(old.model(), model);
        List<String> discards =
                old == null ? List.of() : checked.holdsFor(old) ? checked.discards() : discards(old, model);
        List<TimeRange> stale = kept == null ? List.of() : views.stale(model, kept.timeline());
        if (request.dryRun()) {
            return new Defined(change, stale, discards, Optional.empty());
        }
        requireConsent(request, change, discards);
        CubeFiles.Source file = new CubeFiles.Source(
                request.text(), Path.of(request.path()).toAbsolutePath().toString(), confined);
        BiConsumer<Handle, CubeState> saveFile =
                (transaction, cube) -> files.save(transaction, cube, file, request.author());
        CubeState cube = kept == null
                ? create(old, model, snapshots, saveFile)
                : change(kept, model, snapshots, transaction -> saveFile.accept(transaction, kept));
        expiry.run(cube.id());
        scheduler.tick(cube);
        return new Defined(change, stale, discards, Optional.of(cube));
    }

    private List<String> discards(CubeState cube, CubeModel model) {
        return new Discards(cube, model, storage.clock().latest().instant())
                .list(storage.parts(), () -> sources.of(model.project()).files(model.fact(), TimeRange.ALL));
    }

    private static void requireConsent(Apply request, Change change, List<String> discards) {
        String loss = "Nothing was changed, because this would discard " + String.join("; and ", discards) + ". ";
        if (change == Change.REBUILT && !request.mayReplace()) {
            throw new TesseraException(
                    ErrorCode.FORBIDDEN, loss + "That needs the admin role, and --rebuild or --yes.");
        }
        if (!discards.isEmpty() && !request.confirmed()) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    loss + "To go ahead, apply it with " + (change == Change.REBUILT ? "--rebuild or " : "")
                            + "--yes.");
        }
    }

    private static Change changeOf(CubeModel old, CubeModel model) {
        return Discards.replaces(old, model) ? Change.REBUILT : old.equals(model) ? Change.UNCHANGED : Change.CHANGED;
    }

    private CubeState create(
            @Nullable CubeState replaced,
            CubeModel model,
            Map<String, PartRef> snapshots,
            BiConsumer<Handle, CubeState> saveFile) {
        CubeState cube = storage.catalog().create(model, snapshots, saveFile);
        if (replaced != null) {
            jobs.cancelAll(replaced.id());
        }
        return cube;
    }

    private CubeState change(
            CubeState old, CubeModel model, Map<String, PartRef> snapshots, Consumer<Handle> saveFile) {
        if (old.model().equals(model) && old.lookups().equals(snapshots)) {
            storage.database().write(saveFile);
            return old;
        }
        CubeState cube = storage.catalog().redefine(old.id(), model, snapshots, saveFile);
        if (!old.model().cuboids().equals(model.cuboids())
                && !old.timeline().segments().isEmpty()) {
            jobs.submit(cube, JobRequest.of(JobRequest.Kind.REFIT, cube.id(), TimeRange.ALL));
        }
        return cube;
    }

    private static Set<DimensionSet> requiredCuboids(CubeModel model) {
        return new Lattice(model.aggregates()).required(model.cuboids());
    }
}
