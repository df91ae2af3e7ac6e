package dev.tessera.realtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Maps;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.realtime.protocol.StreamProtocol;
import dev.tessera.realtime.protocol.StreamProtocol.Batch;
import dev.tessera.realtime.protocol.StreamProtocol.Claim;
import dev.tessera.realtime.protocol.StreamProtocol.Claimed;
import dev.tessera.realtime.protocol.StreamProtocol.Guidance;
import dev.tessera.realtime.protocol.StreamProtocol.Progress;
import dev.tessera.realtime.protocol.StreamProtocol.Report;
import dev.tessera.realtime.protocol.StreamProtocol.Writer;
import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.dictionary.DictionaryLog;
import dev.tessera.store.stream.SavedStream;
import dev.tessera.store.stream.StreamState;
import dev.tessera.store.stream.StreamTables;
import dev.tessera.store.stream.StreamTotals;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The server's side of the {@link StreamProtocol}. */
final class WriterDesk {
    private static final int MAX_DELTAS = 10_000;
    private static final long MAX_DELTA_BYTES = 2L << 30;
    private static final Duration REPORT_LIFE = Duration.ofSeconds(60);

    private final Catalog catalog;
    private final Database database;
    private final StoredJson json;
    private final Clock clock;
    /** What each live writer last said that it was waiting for. */
    private final Cache<Subtask, Optional<String>> reports;

    /** The live writers that have committed. The others, such as those without a partition, hold next to nothing. */
    private final Cache<Subtask, Boolean> holdingMemory;
    /** By cube id, why the last attempt to seal failed. */
    private final Cache<String, String> sealingFailures;

    /** By cube id, why its job cannot be run. */
    private final Cache<String, String> waits;

    private record Subtask(String cubeId, long run, int index) {}

    WriterDesk(Catalog catalog, Database database, Json json, Clock clock) {
        this.catalog = catalog;
        this.database = database;
        this.json = json.stored();
        this.clock = clock;
        this.reports = expiring(clock);
        this.holdingMemory = expiring(clock);
        this.sealingFailures = expiring(clock);
        this.waits = expiring(clock);
    }

    Claimed claim(String cubeId, Claim claim) {
        return database.transaction(handle -> {
            StreamTables tables = new StreamTables(handle, cubeId);
            String topicId = current(tables, claim.writer()).topicId();
            if (topicId == null) {
                topicId = claim.topicId();
                tables.position(topicId, claim.earliest());
            } else if (topicId.equals(claim.formerTopicId())) {
                topicId = claim.topicId();
                tables.changeTopicId(topicId);
            }
            if (!topicId.equals(claim.topicId())) {
                return new Claimed(topicId, tables.offsets(), tables.landmarks());
            }
            Set<Integer> granted = claim.partitions().stream()
                    .filter(partition -> tables.claim(partition, claim.writer().attempt()))
                    .collect(Collectors.toSet());
            Map<Integer, Long> offsets = new TreeMap<>(tables.offsets());
            offsets.keySet().retainAll(granted);
            return new Claimed(topicId, offsets, Map.copyOf(Maps.filterKeys(tables.landmarks(), granted::contains)));
        });
    }

    /** Offsets that are read in here are never ahead of what queries see. */
    synchronized <T> T betweenCommits(Supplier<T> reading) {
        return reading.get();
    }

    synchronized Guidance commit(String cubeId, Batch batch) {
        Commit commit = Commit.append(cubeId, batch.deltas(), batch.inlineParts());
        CubeState after = catalog.commit(commit, (handle, before) -> {
            StreamTables tables = new StreamTables(handle, cubeId);
            SavedStream saved = current(tables, batch.writer());
            if (before.definition() != batch.definition()) {
                throw new TesseraException(ErrorCode.CONFLICT, "The cube's definition has changed");
            }
            for (Progress progress : batch.progress()) {
                if (!tables.advance(progress.partition(), batch.writer().attempt(), progress.from(), progress.to())) {
                    throw new TesseraException(
                            ErrorCode.CONFLICT, "Partition " + progress.partition() + " has moved on meanwhile");
                }
                if (progress.landmark() != null) {
                    tables.mark(progress.partition(), progress.landmark());
                }
            }
            DictionaryLog.requireIncarnations(handle, batch.incarnations());
            tables.add(totals(batch, before));
            tables.keepRejects(
                    batch.rejects().stream().map(json::text).toList(),
                    saved.totals().rejected() + batch.rejected());
        });
        holdingMemory.put(
                new Subtask(cubeId, batch.writer().run(), batch.writer().subtask()), true);
        return guide(after, new Report(batch.writer(), null));
    }

    Guidance report(String cubeId, Report report) {
        database.read(handle -> current(new StreamTables(handle, cubeId), report.writer()));
        return guide(catalog.byId(cubeId), report);
    }

    Guidance fail(String cubeId, StreamProtocol.Failure failure) {
        CubeState cube = catalog.byId(cubeId);
        database.write(handle -> {
            StreamTables tables = new StreamTables(handle, cubeId);
            current(tables, failure.writer());
            tables.enter(
                    StreamState.FAILED, StartPositions.withRemedy(failure.loss(), cube.model(), tables.landmarks()));
        });
        return guide(cube, new Report(failure.writer(), null));
    }

    /** What keeps a running stream from moving, if anything. */
    Optional<String> problem(CubeState cube, SavedStream stream) {
        String wait = waits.getIfPresent(cube.id());
        if (wait != null && !stream.byHand()) {
            return Optional.of(wait);
        }
        List<Optional<String>> said = reports.asMap().entrySet().stream()
                .filter(report -> report.getKey().cubeId().equals(cube.id())
                        && report.getKey().run() == stream.run())
                .map(Map.Entry::getValue)
                .toList();
        if (said.isEmpty()) {
            return Optional.of("Waiting for the stream's Flink job to run"
                    + (stream.byHand()
                            ? ". It was submitted by hand; `tessera stream stop` and `start` give that back to the server"
                            : ""));
        }
        Optional<String> sealing = Optional.ofNullable(sealingFailures.getIfPresent(cube.id()));
        return overloaded(cube)
                ? Optional.of("Waiting for earlier events to be sealed"
                        + sealing.map(why -> ", which fails: " + why).orElse(""))
                : said.stream()
                        .flatMap(Optional::stream)
                        .findFirst()
                        .or(() -> sealing.map(why -> "Sealing fails: " + why));
    }

    void explainWait(String cubeId, String reason) {
        waits.put(cubeId, reason);
    }

    void watchSealing(String cubeId, Runnable sealing) {
        try {
            sealing.run();
            sealingFailures.invalidate(cubeId);
        } catch (RuntimeException | Error e) {
            sealingFailures.put(cubeId, e instanceof TesseraException known ? known.getMessage() : e.toString());
            throw e;
        }
    }

    private Guidance guide(CubeState cube, Report report) {
        Writer writer = report.writer();
        Subtask subtask = new Subtask(cube.id(), writer.run(), writer.subtask());
        waits.invalidate(cube.id());
        reports.put(subtask, Optional.ofNullable(report.problem()));
        boolean counted = holdingMemory.asMap().replace(subtask, true) != null;
        int writers = Math.max(1, holdingMemory.asMap().size() + (counted ? 0 : 1));
        return new Guidance(cube.definition(), cube.lookups(), overloaded(cube), writers);
    }

    private StreamTotals totals(Batch batch, CubeState before) {
        long accepted = 0;
        long late = 0;
        for (Segment delta : batch.deltas()) {
            Portion portion = delta.portions().get(0).published(before.version() + 1, clock.instant());
            accepted += portion.rows();
            late += before.timeline().shadowOf(portion).isPresent() ? portion.rows() : 0;
        }
        return new StreamTotals(accepted, batch.filtered(), batch.rejected(), late);
    }

    private static <K, V> Cache<K, V> expiring(Clock clock) {
        return Caffeine.newBuilder()
                .expireAfterWrite(REPORT_LIFE)
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
                .executor(Runnable::run)
                .build();
    }

    private static boolean overloaded(CubeState cube) {
        List<Segment> deltas =
                cube.timeline().segments().stream().filter(Segment::delta).toList();
        return deltas.size() > MAX_DELTAS
                || deltas.stream().mapToLong(Segment::bytes).sum() > MAX_DELTA_BYTES;
    }

    private static SavedStream current(StreamTables tables, Writer writer) {
        return tables.find()
                .filter(saved -> saved.state() == StreamState.RUNNING && saved.run() == writer.run())
                .orElseThrow(() -> new TesseraException(ErrorCode.NOT_FOUND, "This run of the stream is over"));
    }
}
