package dev.tessera.batch;

import static com.google.common.base.Preconditions.checkState;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.ingest.CubeDefinition;
import dev.tessera.store.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of one {@link BuildJob}. It tallies what the readers meet, divides each period into shards by the size of
 * its runs, gives each shard to the task with the least to do, and hands on a period once all its shards are stored.
 * Since runs and not keys are spread, no key is too hot for one task.
 */
public final class BuildSession {
    private final CubeDefinition cube;
    private final SourceTally tally;
    private final Json json;
    private final Listener listener;
    private final long[] taskBytes;
    private final List<Shard> shards = new ArrayList<>();
    private final Map<TimeRange, Period> periods = new HashMap<>();
    private final Map<String, Long> incarnations = new HashMap<>();
    private boolean readingEnded;

    /** Told of progress, one call at a time. */
    public interface Listener {
        void read(long bytes, long rows);

        /** The tally is whole, and no period has been handed on yet. Throwing fails the build. */
        void readingEnded(int periods);

        /** The files of these periods, if any, are durable. */
        void built(List<BuiltPeriod> periods);
    }

    /** The data of one period, and the dictionary incarnations that its ids come from. */
    public record BuiltPeriod(Portion portion, List<PartRef> parts, Map<String, Long> incarnations) {
        public static BuiltPeriod empty(TimeRange period) {
            return new BuiltPeriod(Portion.unpublished(period, Origin.BATCH, 0, Map.of()), List.of(), Map.of());
        }
    }

    private static final class Period {
        final List<PartRef> parts = new ArrayList<>();
        Portion portion;

        @Nullable
        Shard filling;

        int unbuiltShards;
        boolean handedOn;

        Period(TimeRange range) {
            this.portion = BuiltPeriod.empty(range).portion();
        }
    }

    private static final class Shard {
        final Period period;
        final int number;
        final int task;
        double filled;

        Shard(Period period, int number, int task) {
            this.period = period;
            this.number = number;
            this.task = task;
        }
    }

    public BuildSession(CubeDefinition cube, int parallelism, SourceTally tally, Json json, Listener listener) {
        this.cube = cube;
        this.tally = tally;
        this.json = json;
        this.listener = listener;
        this.taskBytes = new long[parallelism];
    }

    /** Answers a task's message. */
    public synchronized byte[] handle(String action, byte[] request) {
        Object reply = Map.of();
        switch (action) {
            case SessionClient.CUBE -> reply = cube;
            case SessionClient.READ -> read(json.read(request, SessionClient.Read.class));
            case SessionClient.PLACE -> reply = place(json.read(request, SessionClient.Runs.class));
            case SessionClient.CUBING -> {
                endReading();
                reply = Math.min(shards.size(), taskBytes.length);
            }
            case SessionClient.BUILT -> built(json.read(request, SessionClient.Built.class));
            default -> throw new TesseraException(ErrorCode.NOT_FOUND, "A build has no action " + action);
        }
        return json.bytes(reply);
    }

    /** Once the job has finished, hands on the periods that had no shard because a join dropped all their rows. */
    public synchronized void finish() {
        endReading();
        handOn(periods.values().stream().filter(period -> !period.handedOn).toList());
    }

    private void read(SessionClient.Read read) {
        tally.add(read.found());
        tally.addFieldsSeen(read.fieldsSeen());
        tally.reject(read.rejects());
        listener.read(read.bytes(), read.rows());
    }

    /** Each task that cubes says so. If the listener refuses, each is refused. */
    private void endReading() {
        if (!readingEnded) {
            listener.readingEnded(periods.size());
            readingEnded = true;
        }
    }

    private SessionClient.Places place(SessionClient.Runs runs) {
        runs.incarnations().forEach((dictionary, incarnation) -> {
            if (!incarnations.computeIfAbsent(dictionary, first -> incarnation).equals(incarnation)) {
                throw new TesseraException(
                        ErrorCode.CONFLICT, "Dictionary " + dictionary + " was replaced during the build");
            }
        });
        return new SessionClient.Places(runs.runs().stream().map(this::place).toList());
    }

    private SessionClient.Place place(SessionClient.Run run) {
        Period period = periods.computeIfAbsent(run.period(), Period::new);
        period.portion = period.portion.plus(
                Portion.unpublished(run.period(), Origin.BATCH, run.rows(), run.misses(), run.trueTimes()));
        if (run.bytes() == 0) {
            return new SessionClient.Place(0, -1, false);
        }
        if (period.filling == null || period.filling.filled + run.shardShare() > 1) {
            int task = IntStream.range(0, taskBytes.length)
                    .boxed()
                    .min(Comparator.comparingLong(index -> taskBytes[index]))
                    .orElseThrow();
            period.filling = new Shard(period, shards.size(), task);
            period.unbuiltShards++;
            shards.add(period.filling);
        }
        period.filling.filled += run.shardShare();
        taskBytes[period.filling.task] += run.bytes();
        return new SessionClient.Place(period.filling.task, period.filling.number, shards.size() < taskBytes.length);
    }

    private void built(SessionClient.Built built) {
        List<Period> whole = new ArrayList<>();
        for (SessionClient.Stored stored : built.shards()) {
            Period period = shards.get(stored.shard()).period;
            period.parts.addAll(stored.parts());
            if (--period.unbuiltShards == 0) {
                whole.add(period);
            }
        }
        handOn(whole);
    }

    private void handOn(List<Period> whole) {
        List<BuiltPeriod> built = new ArrayList<>();
        for (Period period : whole) {
            checkState(
                    period.unbuiltShards == 0,
                    "the job ended without building all shards of %s",
                    period.portion.period());
            period.handedOn = true;
            built.add(new BuiltPeriod(period.portion, List.copyOf(period.parts), Map.copyOf(incarnations)));
        }
        listener.built(built);
    }
}
