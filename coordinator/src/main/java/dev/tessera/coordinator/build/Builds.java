package dev.tessera.coordinator.build;

import com.google.common.util.concurrent.Striped;
import dev.tessera.batch.BuildSession;
import dev.tessera.coordinator.Storage;
import dev.tessera.coordinator.cube.LookupRefresher;
import dev.tessera.coordinator.job.JobProgress;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.project.StoreChoice;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.merge.Cuts;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.store.catalog.Leases;
import dev.tessera.store.remote.CubeDefinition;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;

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

    /** Returns the summary; fails if a period was held back. */
    public String run(String cubeId, BuildOrder order, JobProgress progress) throws InterruptedException {
        progress.step("Waiting for other builds", 0);
        Lock lock = cubeLocks.get(cubeId);
        lock.lockInterruptibly();
        try {
            return quotas.inTurn(cubeId, () -> buildInSlot(cubeId, order, progress));
        } finally {
            lock.unlock();
        }
    }

    private String buildInSlot(String cubeId, BuildOrder order, JobProgress progress) throws InterruptedException {
        slots.acquire();
        try (Leases.Lease lease = storage.leases().hold()) {
            return build(storage.catalog().byId(cubeId), order, progress);
        } finally {
            slots.release();
        }
    }

    private String build(CubeState cube, BuildOrder asked, JobProgress progress) throws InterruptedException {
        CubeModel model = cube.model();
        if (model.fact().batch() == null) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "Cube " + cube.name() + " has nothing to build from: add `batch:` to table "
                            + model.fact().name());
        }
        List<TimeRange> done = tables.reports(cube.id()).stream()
                .filter(report -> report.version() > 0 && report.jobId().equals(progress.jobId()))
                .map(BuildReport::period)
                .toList();
        if (!done.isEmpty()) {
            progress.log("Published by an earlier attempt: " + TimeRange.describe(done));
        }
        BuildOrder order = withoutOpenPeriods(model, asked, progress).without(done);
        if (order.ranges().isEmpty()) {
            return "Nothing is left to build.";
        }
        quotas.requireRoom(model.project());
        awaitStream(cube, progress);
        try (Cuts.Cut cut = storage.cuts().open(cube.id())) {
            progress.step("Listing the source", 0);
            CubeDefinition definition = stores.definition(cube, lookups.snapshots(model, cube.lookups()));
            Publisher.Context context = new Publisher.Context(
                    definition, order, launcher.list(model, order.span()), cut.version(), progress);
            Publisher publisher = new Publisher(storage.catalog(), storage.parts(), tables, clock, context);
            BuildSession session = launcher.run(context, publisher);
            publisher.publishEmptyPeriods();
            lookups.publish(cube, definition.lookups());
            report(cube, session, progress);
            return publisher.outcome();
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

    private void report(CubeState cube, BuildSession session, JobProgress progress) {
        tables.saveRejects(cube.id(), session.rejects());
        if (session.rejectCount() > 0) {
            progress.warn(
                    "Rejected rows: " + session.rejectCount() + ". `tessera rejects " + cube.name() + "` shows them.");
        }
        Map<TimeRange, Long> uncovered = session.uncovered();
        if (!uncovered.isEmpty()) {
            progress.warn(
                    uncovered.values().stream().mapToLong(Long::longValue).sum() + " rows belong to "
                            + TimeRange.describe(uncovered.keySet())
                            + " but lie in partitions that builds of those periods do not read. Raise `batch.partition.slack` to cover them.");
        }
    }
}
