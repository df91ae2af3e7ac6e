package dev.tessera.coordinator.flink;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.FlinkTuning;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.FlinkSettings;
import dev.tessera.jobs.ScanJob;
import dev.tessera.query.PlanJson;
import dev.tessera.query.QueryPlan;
import dev.tessera.query.exec.Bindings;
import dev.tessera.query.exec.PartialScan;
import dev.tessera.query.exec.ScanCluster;
import dev.tessera.store.Json;
import dev.tessera.store.hadoop.HadoopSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the large scans of this server's queries as {@link ScanJob}s on the external cluster, if there is one. It needs no
 * coordinator. The tasks of a job that outlives its server fail when they next call.
 */
public final class FlinkScans implements ScanCluster, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkScans.class);
    private static final Duration CHECK_PAUSE = Duration.ofMillis(50);

    /** Flink itself would wait minutes for a slot. */
    private static final Duration START_WAIT = Duration.ofSeconds(60);

    private final FlinkSettings settings;
    private final @Nullable RemoteFlink flink;
    private final Supplier<ServerAddress> server;
    private final HadoopSettings hadoop;
    private final Json json;
    private final Supplier<PlanJson> plans = Suppliers.memoize(PlanJson::new);
    private final Map<String, ScanSession> sessions = new ConcurrentHashMap<>();

    /** {@code server} is where tasks reach this very server. */
    public FlinkScans(
            FlinkSettings settings,
            String installation,
            Supplier<ServerAddress> server,
            HadoopSettings hadoop,
            Json json) {
        this.settings = settings;
        // Under another owner, or the coordinator would cancel the jobs as orphans.
        this.flink = settings.external() == null
                ? null
                : new RemoteFlink(settings, installation, installation + " scans", () -> {});
        this.server = server;
        this.hadoop = hadoop.withoutKeytab();
        this.json = json;
    }

    @Override
    public boolean takes(long bytes) {
        FlinkSettings.External external = settings.external();
        return external != null
                && bytes > external.scanBytes()
                && requireNonNull(flink).outage().isEmpty();
    }

    @Override
    public Optional<Read> run(PartialScan scan, Bindings bindings, Receiver receiver) {
        RemoteFlink cluster = requireNonNull(flink);
        String project = scan.scan().request().project();
        FlinkTuning tuning = settings.tuningOf(project);
        String id = UUID.randomUUID().toString();
        String name = "Tessera scan " + scan.scan().request().table().name() + " " + id;
        int tasks;
        try {
            tasks = cluster.tasks(tuning);
        } catch (TesseraException e) {
            return failed(name, e.getMessage());
        }
        if (tasks == 0) {
            return failed(name, "Flink has no free slot");
        }
        List<String> shares = scan.divide(tasks).stream()
                .map(root -> plans.get().write(new QueryPlan(project, root, bindings, List.of())))
                .toList();
        ScanSession session = new ScanSession(shares, receiver);
        sessions.put(id, session);
        try {
            ScanJob job = new ScanJob(server.get(), id, shares.size());
            return await(
                    name, cluster.submit(new FlinkJob(name, job, new TreeMap<>(tuning.settings()))), session, receiver);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while scanning on Flink", e);
        } finally {
            sessions.remove(id);
        }
    }

    /** Answers a task. The number is that of a batch. */
    public Object handle(String id, int shareNumber, String action, long number, byte[] request) {
        ScanSession session = sessions.get(id);
        if (session == null) {
            throw new TesseraException(ErrorCode.NOT_FOUND, "The query has ended, or runs on another server");
        }
        ScanSession.Share share = session.share(shareNumber);
        switch (action) {
            case ScanJob.PLAN -> {
                return new ScanJob.Share(share.take(), hadoop);
            }
            case ScanJob.BATCH -> share.add(number, request);
            case ScanJob.END -> share.end(json.read(request, ScanJob.End.class));
            default -> throw new TesseraException(ErrorCode.NOT_FOUND, "A scan has no action " + action);
        }
        return Map.of();
    }

    @Override
    public void close() {
        if (flink != null) {
            flink.close();
        }
    }

    private static Optional<Read> await(String name, FlinkRun run, ScanSession session, Receiver receiver)
            throws InterruptedException {
        Stopwatch waited = Stopwatch.createStarted();
        Optional<Read> read = Optional.empty();
        try {
            while (read.isEmpty()) {
                // Asked first, since the last share may end just before the job does.
                boolean ended = run.ended();
                read = session.await(CHECK_PAUSE);
                receiver.check();
                if (read.isEmpty() && ended) {
                    return failed(
                            name,
                            run.failure().map(TesseraException::getMessage).orElse("The job has left out some splits"));
                }
                if (!session.begun() && waited.elapsed().compareTo(START_WAIT) > 0) {
                    return failed(name, "No task has begun in " + START_WAIT.toSeconds() + " s");
                }
            }
            return read;
        } finally {
            if (read.isEmpty()) {
                run.abandon();
            }
        }
    }

    private static Optional<Read> failed(String name, String cause) {
        LOG.warn("`{}` runs in the server instead of on Flink: {}", name, cause);
        return Optional.empty();
    }
}
