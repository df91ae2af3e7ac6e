package dev.tessera.coordinator.cube;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.tessera.client.ServerAddress;
import dev.tessera.coordinator.flink.FlinkCluster;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.Submitter;
import dev.tessera.realtime.StartOptions;
import dev.tessera.realtime.StreamJob;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.realtime.StreamProblems;
import dev.tessera.realtime.StreamStatus;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.stream.SavedStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Keeps one Flink job running for each stream that should run. A job is replaced when it ends, and when its run, its
 * settings or the server's address have changed. The replacement has a new run, which fences the old job wherever it is.
 */
public final class Streams {
    /** A submission is heavy work for a job manager, so one that fails is not repeated at once. */
    private static final Duration RESUBMISSION_PAUSE = Duration.ofSeconds(10);

    private final Catalog catalog;
    private final StreamLedger ledger;
    private final DisabledCubes disabled;
    private final Quotas quotas;
    private final FlinkCluster flink;
    private final Supplier<ServerAddress> server;
    private final Map<String, Running> jobs = new HashMap<>();
    /** The cubes that had a stream and were enabled when last looked at. */
    private final Set<String> streaming = new HashSet<>();

    private record Running(FlinkJob job, FlinkRun run, Stopwatch age) {}

    public Streams(
            Catalog catalog,
            StreamLedger ledger,
            DisabledCubes disabled,
            Quotas quotas,
            FlinkCluster flink,
            Supplier<ServerAddress> server) {
        this.catalog = catalog;
        this.ledger = ledger;
        this.disabled = disabled;
        this.quotas = quotas;
        this.flink = flink;
        this.server = server;
    }

    public StreamStatus start(CubeState cube, StartOptions options) {
        // This may wait for Kafka, so it is outside the lock that supervision needs.
        begin(cube, options);
        supervise();
        return ledger.status(cube.id());
    }

    public StreamStatus stop(CubeState cube) {
        requireStream(cube);
        ledger.stop(cube.id());
        return ledger.status(cube.id());
    }

    public StreamStatus writeOff(CubeState cube) {
        requireStream(cube);
        ledger.writeOff(cube.id());
        return status(cube);
    }

    public StreamStatus status(CubeState cube) {
        requireStream(cube);
        StreamStatus status = ledger.status(cube.id());
        return disabled.enabled(cube) || !ledger.shouldRun(cube.id()) ? status : status.stopped("The cube is disabled");
    }

    /** Leaves a stream to the job that this returns, for a user to submit. Any earlier job commits no more. */
    public synchronized FlinkJob handOver(CubeState cube, Submitter submitter) {
        begin(cube, StartOptions.DEFAULT);
        FlinkJob job =
                jobOf(cube, submitter.address(server.get()), ledger.nextManualRun(cube.id()), submitter.parallelism());
        supervise();
        return job;
    }

    /** Finds or submits the jobs that are missing, and ends those that are not wanted. Never waits for Flink. */
    public synchronized void supervise() {
        Optional<String> outage = flink.outage();
        Set<String> wanted = new HashSet<>();
        // Adds up all of a project's segments, so it is asked once for each.
        Map<String, Optional<String>> full = new HashMap<>();
        for (CubeState cube : catalog.cubes()) {
            Optional<SavedStream> stream = toRun(cube, full);
            stream.ifPresent(saved -> ledger.problems().watch(cube, saved));
            if (stream.isPresent() && !stream.get().manual()) {
                wanted.add(cube.id());
                outage.ifPresentOrElse(
                        reason -> ledger.problems().set(cube.id(), StreamProblems.Source.FLINK, reason),
                        () -> keepRunning(cube, stream.get().run()));
            }
        }
        Map<String, Running> unwanted = Maps.filterKeys(jobs, cubeId -> !wanted.contains(cubeId));
        unwanted.values().forEach(running -> running.run().abandon());
        unwanted.clear();
        streaming.retainAll(catalog.cubes().stream().map(CubeState::id).collect(Collectors.toSet()));
        // Only now has every job been adopted that can be.
        if (outage.isEmpty()) {
            flink.cancelOrphans();
        }
    }

    /** Gives a cube's stream its first start, if it needs one. False if that must wait for Kafka, and be asked for again. */
    public boolean startIfNew(CubeState cube) {
        try {
            if (cube.model().fact().stream() != null) {
                ledger.startIfNew(cube.id());
            }
            return true;
        } catch (TesseraException e) {
            if (e.code() != ErrorCode.UNAVAILABLE) {
                throw e;
            }
            return false;
        }
    }

    /** Starts a cube's stream when it first has one, stops it when it no longer does, and says whether it runs. */
    boolean followDefinition(CubeState cube) {
        boolean hasStream = cube.model().fact().stream() != null;
        boolean waiting = !startIfNew(cube);
        supervise();
        return hasStream && disabled.enabled(cube) && (waiting || ledger.shouldRun(cube.id()));
    }

    private void begin(CubeState cube, StartOptions options) {
        requireStream(cube);
        if (!disabled.enabled(cube)) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "Cube " + cube.name() + " is disabled; `tessera enable " + cube.name() + "` comes first");
        }
        quotas.requireRoom(cube.model().project());
        ledger.start(cube.id(), options);
    }

    /** The cube's stream if it should run. One that no longer may is stopped or fenced. */
    private Optional<SavedStream> toRun(CubeState cube, Map<String, Optional<String>> fullProjects) {
        if (cube.model().fact().stream() == null || !disabled.enabled(cube)) {
            if (streaming.contains(cube.id())) {
                ledger.nextRun(cube.id());
                streaming.remove(cube.id());
            }
            return Optional.empty();
        }
        streaming.add(cube.id());
        fullProjects
                .computeIfAbsent(cube.model().project(), quotas::full)
                .filter(reason -> ledger.shouldRun(cube.id()))
                .ifPresent(reason -> ledger.stop(cube.id(), reason));
        return ledger.running(cube.id());
    }

    private void keepRunning(CubeState cube, long run) {
        ServerAddress address = flink.settings().forTasks(server.get());
        int parallelism = flink.streamParallelism(cube.model());
        FlinkJob job = jobOf(cube, address, run, parallelism);
        Running running = jobs.get(cube.id());
        if (running != null) {
            running.run()
                    .failure()
                    .ifPresent(failure ->
                            ledger.problems().set(cube.id(), StreamProblems.Source.FLINK, failure.getMessage()));
            if (running.job().equals(job)
                    && (!running.run().ended() || running.age().elapsed().compareTo(RESUBMISSION_PAUSE) < 0)) {
                return;
            }
            running.run().abandon();
        }
        Optional<FlinkRun> found = flink.adopt(job);
        FlinkJob current = found.isPresent() ? job : jobOf(cube, address, ledger.nextRun(cube.id()), parallelism);
        jobs.put(
                cube.id(),
                new Running(current, found.orElseGet(() -> flink.submit(current)), Stopwatch.createStarted()));
    }

    private FlinkJob jobOf(CubeState cube, ServerAddress address, long run, int parallelism) {
        return FlinkJob.stream(cube.model(), new StreamJob(address, cube.id(), run, parallelism), flink.settings());
    }

    private static void requireStream(CubeState cube) {
        if (cube.model().fact().stream() == null) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "Cube " + cube.name() + " has no stream: add `stream:` to table "
                            + cube.model().fact().name());
        }
    }
}
