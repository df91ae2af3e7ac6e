package dev.tessera.realtime.task;

import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Table;
import dev.tessera.dict.DictionaryClient;
import dev.tessera.ingest.CubeDefinition;
import dev.tessera.realtime.kafka.KafkaTopic;
import dev.tessera.realtime.protocol.StreamProtocol;
import dev.tessera.store.Json;
import dev.tessera.store.backends.Stores;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subtask of a stream. Whatever goes wrong, it drops what it holds and starts again from the catalog, until its run
 * is over. It knows nothing of Flink, and has no state to checkpoint. Not thread-safe.
 */
public final class StreamWriter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StreamWriter.class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    /** Short, because the status names an outage only once this has run out. */
    private static final Duration DICTIONARY_TIMEOUT = Duration.ofSeconds(5);

    private final LedgerClient ledger;
    private final int subtasks;
    private final Map<String, String> environment;
    private final Clock clock;

    private final CommitPace pace = new CommitPace();
    /** Closes what the session uses, last opened first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private @Nullable WriterSession session;
    private @Nullable String problem;
    private @Nullable String logged;
    private String name;

    public StreamWriter(
            ServerAddress server,
            String cubeId,
            StreamProtocol.Writer writer,
            int subtasks,
            Map<String, String> environment,
            Clock clock) {
        this.ledger = new LedgerClient(new ApiClient(server, new Json().mapper()), cubeId, writer);
        this.subtasks = subtasks;
        this.environment = environment;
        this.clock = clock;
        this.name = cubeId;
    }

    /** Does a little work, and returns how long to rest before the next step; nothing once the run is over. */
    public Optional<Duration> step() {
        try {
            if (problem != null) {
                ledger.report(problem);
                problem = null;
                return Optional.of(RETRY_DELAY);
            }
            session = session == null ? open() : session;
            return Optional.of(session.step());
        } catch (TesseraException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            boolean wasOpen = session != null;
            close();
            return afterFailure(e, wasOpen);
        } catch (RuntimeException | Error e) {
            // Flink restarts the task, perhaps for ever, and would tell only its log.
            try {
                close();
                ledger.report("The stream's task failed, and is being restarted: " + e);
            } catch (TesseraException unreported) {
                e.addSuppressed(unreported);
            }
            throw e;
        }
    }

    @Override
    public void close() {
        session = null;
        // Flink cancels by interrupt, which would keep Kafka's clients from closing.
        boolean interrupted = Thread.interrupted();
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** A conflict is part of the protocol and is met at once, unless not even a new session gets past it. */
    private Optional<Duration> afterFailure(TesseraException failure, boolean wasOpen) {
        if (failure.code() == ErrorCode.NOT_FOUND || (failure.code() == ErrorCode.CONFLICT && wasOpen)) {
            LOG.info("Stream of {}, task {}: {}", name, ledger.writer().subtask(), failure.getMessage());
            return failure.code() == ErrorCode.NOT_FOUND ? Optional.empty() : Optional.of(Duration.ZERO);
        }
        if (!failure.getMessage().equals(logged)) {
            logged = failure.getMessage();
            LOG.warn("The stream of {} will try again: {}", name, logged);
        }
        boolean reportFailed = problem != null;
        problem = reportFailed ? null : failure.getMessage();
        return Optional.of(reportFailed ? RETRY_DELAY : Duration.ZERO);
    }

    private WriterSession open() {
        CubeDefinition cube = CubeDefinition.fetch(ledger.server(), ledger.cubeId());
        name = cube.model().name();
        Table.StreamSource source = cube.model().fact().stream();
        if (source == null) {
            throw new TesseraException(ErrorCode.NOT_FOUND, "The cube no longer has a stream");
        }
        Stores stores = cube.access().open();
        closers.push(stores::close);
        DeltaBuffer buffer =
                new DeltaBuffer(cube, stores, new DictionaryClient(ledger.server(), DICTIONARY_TIMEOUT), clock);
        closers.push(buffer::close);
        KafkaTopic topic = new KafkaTopic(source, environment);
        closers.push(topic::close);
        PartitionReader reader = new PartitionReader(topic);
        closers.push(reader::close);
        return new WriterSession(ledger, subtasks, cube.definition(), topic, reader, buffer, pace);
    }
}
