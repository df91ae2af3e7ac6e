package dev.tessera.coordinator.schedule;

import static dev.tessera.coordinator.CubeStates.BATCH;
import static dev.tessera.coordinator.CubeStates.STREAM;
import static dev.tessera.coordinator.CubeStates.model;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.tessera.coordinator.cube.DisabledCubes;
import dev.tessera.coordinator.job.JobTable;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.sql.cubefile.CubeFile;
import dev.tessera.store.Json;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.SteadyClock;
import dev.tessera.testing.MovableClock;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
    private static final String NIGHTLY = "schedule: {cron: '0 2 * * *'}";

    private final MovableClock clock = new MovableClock(Instant.parse("2024-03-20T01:00:00Z"));
    private final List<Instant> runs = new CopyOnWriteArrayList<>();
    private final Database database;
    private final CubeState cube;
    private final DisabledCubes disabled;
    private final Jobs jobs;
    private volatile CountDownLatch mayEnd = new CountDownLatch(0);
    private Scheduler scheduler;

    SchedulerTest(@TempDir Path folder) {
        database = Database.sqlite(folder.resolve("catalog.db"));
        Catalog catalog = new Catalog(database, new Json(), clock);
        cube = catalog.create(model(BATCH, NIGHTLY));
        disabled = new DisabledCubes(catalog, database);
        jobs = new Jobs(
                new JobTable(database, new Json()),
                (request, progress) -> {
                    runs.add(request.due());
                    mayEnd.await();
                    return "done";
                },
                clock);
        restart();
        scheduler.tick(cube);
    }

    @AfterEach
    void close() {
        jobs.close();
        database.close();
    }

    @Test
    void aNewScheduleFirstRunsAtItsNextTimeAndOnceForEach() {
        tickAt("20T01:59:59");
        assertThat(runs).isEmpty();

        tickAt("20T02:00:00");
        tickAt("20T02:00:01");
        restart();
        tickAt("20T23:00:00");
        tickAt("21T02:00:30");
        assertThat(runs).containsExactly(march("20T02:00:00"), march("21T02:00:00"));
    }

    @Test
    void timesMissedWhileTheServerWasDownAreMadeUpForOnce() {
        restart();
        tickAt("24T13:00:00");
        tickAt("24T13:00:01");

        assertThat(runs).containsExactly(march("24T02:00:00"));
    }

    @Test
    void aRunDoesNotStartBesideTheLastOne() {
        mayEnd = new CountDownLatch(1);
        clock.set(march("20T02:00:00"));
        scheduler.tick(cube);
        clock.set(march("21T02:00:00"));
        scheduler.tick(cube);
        assertThat(jobs.list(List.of(cube.id()))).hasSize(1);

        mayEnd.countDown();
        awaitJobs();
        tickAt("21T02:00:01");
        assertThat(runs).containsExactly(march("20T02:00:00"), march("21T02:00:00"));
    }

    @Test
    void aDisabledCubeIsBuiltWhenItIsEnabledAgain() {
        disabled.set(cube, false);
        tickAt("20T02:00:00");
        assertThat(runs).isEmpty();

        disabled.set(cube, true);
        tickAt("20T09:00:00");
        assertThat(runs).containsExactly(march("20T02:00:00"));
    }

    @Test
    void aRunMadeWhileTheClockWasAheadDoesNotStopTheScheduleUntilThatTime() {
        tickAt("30T02:00:00");
        tickAt("21T09:00:00");
        tickAt("22T02:00:00");

        assertThat(runs).containsExactly(march("30T02:00:00"), march("21T02:00:00"), march("22T02:00:00"));
    }

    @Test
    void theTimesAreInTheCubesZone() {
        String file =
                "{name: c, tables: {t: {columns: {ts: timestamp}, %s}}, time: {column: ts, zone: Asia/Shanghai}, %s}";
        CubeModel model =
                CubeFile.read(file.formatted(BATCH, NIGHTLY), "cube.yaml", Path.of("/data"), source -> List.of());

        assertThat(Scheduler.latest(model, march("20T17:59:59"))).contains(march("19T18:00:00"));
        assertThat(Scheduler.latest(model, march("20T18:00:00"))).contains(march("20T18:00:00"));
    }

    @Test
    void aLeapDoesNotEndTheOpenPeriodOfAStream() {
        Instant now = clock.instant();
        new SteadyClock(database, clock, Ticker.systemTicker()).save();
        SteadyClock ahead = new SteadyClock(database, Clock.offset(clock, Duration.ofDays(365)), Ticker.systemTicker());
        ahead.resume();

        assertThat(Scheduler.now(model(BATCH + ", " + STREAM, ""), ahead)).isBetween(now, now.plusSeconds(60));
    }

    private void restart() {
        scheduler = new Scheduler(database, disabled, jobs, new SteadyClock(database, clock, Ticker.systemTicker()));
    }

    private void tickAt(String time) {
        clock.set(march(time));
        scheduler.tick(cube);
        awaitJobs();
    }

    private void awaitJobs() {
        jobs.list(List.of(cube.id())).forEach(job -> jobs.await(job.id(), Duration.ofMinutes(1)));
    }

    private static Instant march(String dayAndTime) {
        return Instant.parse("2024-03-" + dayAndTime + "Z");
    }
}
