package dev.tessera.coordinator.build;

import com.google.common.util.concurrent.Striped;
import dev.tessera.coordinator.cube.LookupRefresher;
import dev.tessera.coordinator.cube.UnseenFields;
import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.project.StoreChoice;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.ingest.CubeDefinition;
import dev.tessera.merge.AppendBoundaries;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.store.catalog.FilePins;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;

/** Carries out build orders: one at a time for a cube, and a few at a time for the server. */
public final class Builds {
    private static final int MAX_CONCURRENT = 2;
    private static final Duration CATCH_UP_WAIT = Duration.ofSeconds(30);

    private final Storage storage;
    private final StoreChoice stores;
    private final BuildLauncher launcher;
    private final BuildTables tables;
    private final LookupRefresher lookups;
    private final StreamLedger streams;
    private final Quotas quotas;
    private final Clock clock;
    private final Striped<Lock> cubeLocks = Striped.lazyWeakLock(1024);
    private final Semaphore slots = new Semaphore(MAX_CONCURRENT, true);

    public Builds(
            Storage storage,
            StoreChoice stores,
            BuildLauncher launcher,
            BuildTables tables,
            LookupRefresher lookups,
            StreamLedger streams,
            Quotas quotas,
            Clock clock) {
        this.storage = storage;
        this.stores = stores;
        this.launcher = launcher;
        this.tables = tables;
        this.lookups = lookups;
        this.streams = streams;
        this.quotas = quotas;
        this.clock = clock;
    }

    /** {@code stillDue} are the periods whose files changed while they were read, or that lack stray rows. */
    public record Result(String summary, List<TimeRange> stillDue) {}

    /** Fails if a period was held back or has not landed. */
    public Result run(String cubeId, BuildOrder order, JobProgress progress) throws InterruptedException {
        progress.step("Waiting for other builds", 0);
        Lock lock = cubeLocks.get(cubeId);
        lock.lockInterruptibly();
        try {
            return quotas.inTurn(cubeId, () -> buildInSlot(cubeId, order, progress));
        } finally {
            lock.unlock();
        }
    }

    private Result buildInSlot(String cubeId, BuildOrder order, JobProgress progress) throws InterruptedException {
        slots.acquire();
        try (FilePins.Pin lease = storage.leases().hold()) {
            return build(storage.catalog().byId(cubeId), order, progress);
        } finally {
            slots.release();
        }
    }

    private Result build(CubeState cube, BuildOrder asked, JobProgress progress) throws InterruptedException {
        CubeModel model = cube.model();
        if (model.fact().batch() == null) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "Cube " + cube.name() + " has nothing to build from: add `batch:` to table "
                            + model.fact().name());
        }
        BuildOrder order = withoutOpenPeriods(model, asked, progress);
        if (order.ranges().isEmpty()) {
            return new Result("Nothing is left to build.", List.of());
        }
        tables.incomplete().setUnfinished(cube.id(), progress.jobId(), order.ranges(), order.ranges());
        quotas.requireRoom(model.project());
        awaitStream(cube, progress);
        try (AppendBoundaries.Boundary cut = storage.cuts().open(cube.id())) {
            progress.step("Listing the source", 0);
            CubeDefinition definition = stores.definition(cube, lookups.snapshots(model, cube.lookups()));
            tables.unseenFields()
                    .describeLookups(cube.id(), model)
                    .forEach(sentence -> progress.warn(sentence + " " + UnseenFields.CURE));
            BuildRun run = new BuildRun(
                    storage.catalog(),
                    storage.parts(),
                    tables,
                    launcher.sources(model),
                    clock,
                    cube.id(),
                    model,
                    definition.lookups().values().stream().map(PartRef::key).collect(Collectors.toSet()),
                    cut.version(),
                    progress);
            return run.carryOut(order, (files, wanted, tally, listener) -> {
                launcher.run(definition, files, wanted, tally, listener, progress);
                lookups.publish(cube, definition.lookups());
            });
        }
    }

    /** A build would shadow the events that such a period has yet to get. */
    private BuildOrder withoutOpenPeriods(CubeModel model, BuildOrder order, JobProgress progress) {
        if (model.fact().stream() == null) {
            return order;
        }
        TimeSpec time = model.time();
        TimeRange open = time == null
                ? TimeRange.ALL
                : new TimeRange(time.period().floor(time.wallClock(clock.instant())), Long.MAX_VALUE);
        if (time == null) {
            progress.warn("A cube without time has one period, which never ends and so is left to the stream.");
        } else if (order.ranges().stream().anyMatch(range -> range.to() != Long.MAX_VALUE && range.overlaps(open))) {
            progress.warn(
                    "Periods from " + TimeRange.text(open.from()) + " on have not ended, and are left to the stream.");
        }
        return order.without(List.of(open));
    }

    /** A stream that is behind would make a half-loaded source look complete. */
    private void awaitStream(CubeState cube, JobProgress progress) {
        if (cube.model().fact().stream() == null) {
            return;
        }
        progress.step("Waiting for the stream to catch up", 0);
        try {
            if (streams.awaitCaughtUp(cube.id(), CATCH_UP_WAIT)) {
                return;
            }
        } catch (TesseraException e) {
            if (e.code() != ErrorCode.UNAVAILABLE) {
                throw e;
            }
            progress.warn(e.getMessage());
        }
        if (cube.model().lifecycle().late() == Lifecycle.Late.APPEND) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "The stream of " + cube.name()
                            + " has not caught up, and with `late: append` its backlog would be counted on top of the build. See `tessera stream status "
                            + cube.name() + "`.");
        }
        progress.warn("The stream has not caught up, so the build was reconciled with only part of its events.");
    }
}
