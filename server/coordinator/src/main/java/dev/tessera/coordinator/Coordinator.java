package dev.tessera.coordinator;

import dev.tessera.batch.SizeEstimator;
import dev.tessera.client.ServerAddress;
import dev.tessera.coordinator.backup.Backups;
import dev.tessera.coordinator.backup.CollectionHold;
import dev.tessera.coordinator.build.BuildHistory;
import dev.tessera.coordinator.build.BuildLauncher;
import dev.tessera.coordinator.build.BuildReport;
import dev.tessera.coordinator.build.BuildTables;
import dev.tessera.coordinator.build.Builds;
import dev.tessera.coordinator.cube.CubeAdmin;
import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.cube.DisabledCubes;
import dev.tessera.coordinator.cube.Drafts;
import dev.tessera.coordinator.cube.LookupRefresher;
import dev.tessera.coordinator.cube.Streams;
import dev.tessera.coordinator.flink.FlinkCluster;
import dev.tessera.coordinator.flink.FlinkMerges;
import dev.tessera.coordinator.job.JobTable;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.project.SourceEnforcer;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.coordinator.project.StoreChoice;
import dev.tessera.coordinator.schedule.DuePeriods;
import dev.tessera.coordinator.schedule.ScheduledBuild;
import dev.tessera.coordinator.schedule.Scheduler;
import dev.tessera.coordinator.schedule.Webhook;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.coordinator.tuning.Tuning;
import dev.tessera.core.cubing.Cuber;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.dict.DictionaryService;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.source.ProjectSources;
import dev.tessera.merge.Expiry;
import dev.tessera.merge.MergeSettings;
import dev.tessera.merge.Merger;
import dev.tessera.merge.SegmentRewriter;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.realtime.StreamProblems;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Wires the use cases together, and runs their background work once started. */
public final class Coordinator implements AutoCloseable {
    private final Storage storage;
    private final Clock clock;
    private final Expiry expiry;

    private final ProjectSources sources;
    private final SourcePermissions permissions;
    private final SourceEnforcer enforcer;
    private final StoreChoice stores;
    private final StreamLedger ledger;
    private final DisabledCubes switches;
    private final CubeViews views;

    private final LookupRefresher lookups;
    private final Streams streams;
    private final BuildTables buildTables;
    private final BuildLauncher launcher;
    private final ExecutorService sealers =
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    private final ExecutorService mergers =
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    private final Merger merger;
    private final MergeScheduler mergeTurns;

    private final Monitoring oversight;
    private final Jobs jobs;
    private final Scheduler scheduler;
    private final CubeAdmin admin;
    private final Drafts drafts;
    private final Garbage garbage;
    private final CollectionHold hold = new CollectionHold();
    private final Backups backups;
    private final Background background = new Background();

    /**
     * How the coordinator runs.
     *
     * @param scratch a folder for temporary files
     * @param server where Flink tasks reach the server; asked only after {@link #start}
     */
    public record Settings(
            Path scratch,
            Supplier<ServerAddress> server,
            MergeSettings merge,
            ScheduledBuild.Pauses pauses,
            Monitoring.Settings oversight) {}

    public Coordinator(
            Storage storage, Tenancy tenancy, DictionaryService dictionaries, FlinkCluster flink, Settings settings) {
        storage.clock().resume();
        Clock clock = storage.clock().latest();
        this.permissions = tenancy.permissions();
        this.sources = new ProjectSources(storage.storeSettings().hadoop(), permissions::confine);
        this.stores = new StoreChoice(storage, tenancy.projects());
        this.storage = storage;
        this.clock = clock;
        this.expiry = new Expiry(storage.catalog(), storage.clock().earliest(), clock);

        this.ledger = new StreamLedger(
                storage.catalog(),
                storage.database(),
                tenancy.streams(),
                permissions::streamRefusal,
                storage.json(),
                clock);
        this.switches = tenancy.switches();
        this.views = new CubeViews(storage, switches, ledger);
        Quotas quotas = tenancy.quotas();
        this.lookups = new LookupRefresher(storage, stores, sources, clock);
        this.streams = new Streams(storage, ledger, switches, quotas, flink, settings.server());
        this.buildTables = new BuildTables(storage.database(), storage.json());
        this.launcher = new BuildLauncher(flink, settings.server(), stores, sources, storage.json());
        FlinkMerges onFlink = new FlinkMerges(flink, settings.server(), storage.json());
        SegmentRewriter rewriter = new SegmentRewriter(
                storage.parts(), stores::uploader, Cuber.Settings.in(settings.scratch()), sealers, mergers, onFlink);
        this.merger =
                new Merger(storage.catalog(), storage.leases(), storage.cuts(), rewriter, settings.merge(), clock);
        Builds builds = new Builds(storage, stores, launcher, buildTables, lookups, ledger, quotas, clock);
        DuePeriods due = new DuePeriods(storage.catalog(), sources, buildTables);
        ScheduledBuild scheduled = new ScheduledBuild(
                storage.catalog(),
                switches,
                permissions,
                due,
                builds,
                new Webhook(storage.json()),
                settings.pauses(),
                storage.clock());
        this.oversight = new Monitoring(
                storage, tenancy, views, ledger, () -> garbage().sharedStores(), settings.oversight(), clock);
        this.mergeTurns = new MergeScheduler(
                cubeId -> oversight.health().watchMerging(cubeId, () -> merger.mergeDueUnlessBusy(cubeId)),
                onFlink::has);
        Tuning tuning = new Tuning(storage.catalog(), oversight.advisor(), merger);
        this.jobs = new Jobs(
                new JobTable(storage.database(), storage.json()),
                new JobWork(storage, views, builds, scheduled, merger, tuning, quotas, permissions, expiry),
                clock);
        this.enforcer = new SourceEnforcer(storage, permissions, ledger, jobs);
        this.scheduler = new Scheduler(storage.database(), switches, jobs, storage.clock());
        this.drafts = new Drafts(sources);
        this.admin = new CubeAdmin(
                storage,
                sources,
                lookups,
                views,
                streams,
                jobs,
                scheduler,
                expiry,
                quotas,
                dictionaries,
                new SizeEstimator(sources, settings.scratch()));
        this.garbage = new Garbage(storage, expiry, hold, admin::collectDictionaries);
        this.backups = new Backups(storage, hold, settings.scratch(), clock, this::resume);
    }

    /** Resumes jobs and streams. Their tasks call the server, which must be listening. */
    public void start() {
        resume();
        background.repeat("saving of the time", Duration.ofSeconds(15), storage.clock()::save);
        Supplier<List<CubeState>> all = storage.catalog()::cubes;
        background.repeatForEach("first stream start", Duration.ofSeconds(2), all, streams::startIfNew);
        background.repeatForEach("check of allowed sources", Duration.ofSeconds(2), all, enforcer::stopStreamIfRefused);
        background.repeatForEach("resumption of streams", Duration.ofSeconds(2), all, enforcer::resumeStreamIfAllowed);
        background.repeat("stream supervision", Duration.ofSeconds(2), streams::supervise);
        background.repeatForEach(
                "sealing",
                Duration.ofSeconds(1),
                all,
                cube -> ledger.watchSealing(cube.id(), () -> merger.sealDue(cube.id())));
        background.repeatForEach("expiry", Duration.ofSeconds(15), all, cube -> expiry.run(cube.id()));
        background.repeatForEach("merging", Duration.ofSeconds(15), all, cube -> mergeTurns.give(cube.id()));
        background.repeatForEach("schedule", Duration.ofSeconds(1), all, scheduler::tick);
        background.repeatForEach("lookup refresh", Duration.ofSeconds(1), switches::enabledCubes, cube -> {
            if (cube.model().fact().stream() != null
                    && !cube.model().lookups().isEmpty()
                    && permissions.streamRefusal(cube).isEmpty()) {
                ledger.problems()
                        .set(
                                cube.id(),
                                StreamProblems.Source.LOOKUPS,
                                lookups.refreshDue(cube.id()).orElse(null));
            }
        });
        oversight.runIn(background, jobs);
        garbage.runIn(background);
    }

    /** Ends the reading of sources that a project has just lost. */
    public void afterDisallow(String project) {
        enforcer.afterDisallow(project);
        streams.supervise();
    }

    public Backups backups() {
        return backups;
    }

    public StoreChoice stores() {
        return stores;
    }

    public Drafts drafts() {
        return drafts;
    }

    public CubeAdmin admin() {
        return admin;
    }

    public CubeViews views() {
        return views;
    }

    public DisabledCubes switches() {
        return switches;
    }

    public Streams streams() {
        return streams;
    }

    public StreamLedger ledger() {
        return ledger;
    }

    public Monitoring oversight() {
        return oversight;
    }

    public Jobs jobs() {
        return jobs;
    }

    public BuildLauncher buildLauncher() {
        return launcher;
    }

    /** Periods that are past the retention are left out. */
    public List<CubeViews.ReportView> reconciliation(CubeState cube) {
        List<BuildReport> reports = buildTables.reports(cube.id());
        BuildHistory history = new BuildHistory(cube, reports);
        TimeRange retained = BuildHistory.retained(cube.model(), clock.instant());
        return reports.stream()
                .filter(report -> (report.version() > 0 || !report.published())
                        && report.period().overlaps(retained))
                .map(report -> CubeViews.ReportView.of(report, history.takenBack(report)))
                .toList();
    }

    /** Where the cube's last built period ends. */
    public OptionalLong builtThrough(CubeState cube) {
        return new BuildHistory(cube, buildTables.reports(cube.id())).builtThrough();
    }

    /** Those of the stream, then those of the last build. */
    public List<Reject> rejects(CubeState cube) {
        return Stream.concat(ledger.rejects(cube.id()).stream(), buildTables.rejects(cube.id()).stream())
                .toList();
    }

    public Garbage garbage() {
        return garbage;
    }

    /** Takes up the work that the catalog holds, at a start and after a restore. */
    private void resume() {
        storage.catalog().cubes().forEach(enforcer::stopStreamIfRefused);
        jobs.resume();
    }

    @Override
    public void close() {
        background.close();
        mergeTurns.close();
        jobs.close();
        oversight.close();
        sealers.shutdownNow();
        mergers.shutdownNow();
        sources.close();
    }
}
