package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.query.api.QuerySettings;
import java.time.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Holds one query to its limits, and carries its cancellation. Safe for many threads. */
public final class Budget {
    /** A query that scans fewer is over before waiting for a turn would pay. */
    private static final int ROWS_WITHOUT_A_TURN = 1 << 15;

    private final QuerySettings settings;
    private final Clock clock;
    private final AtomicLong rowsScanned = new AtomicLong();
    private final AtomicLong bytesScanned = new AtomicLong();
    private final SharedMemory shared;
    private final ScanThrottle.Turn turn;
    private long memoryBytes;
    private boolean released;
    private long rowsReturned;
    private volatile long deadline = Long.MAX_VALUE;
    private volatile boolean cancelled;

    public Budget(QuerySettings settings, Clock clock, SharedMemory shared, ScanThrottle turns) {
        this.turn = turns.forQuery();
        this.shared = shared;
        this.settings = settings;
        this.clock = clock;
    }

    /** The memory that one structure holds. Not thread-safe. */
    public final class Reservation {
        private long held;

        public void set(long bytes) {
            long more = bytes - held;
            held = bytes;
            if (more != 0) {
                charge(more);
            }
        }

        public void add(long bytes) {
            set(held + bytes);
        }
    }

    public Reservation reserve() {
        return new Reservation();
    }

    private synchronized void charge(long bytes) {
        if (released) {
            return;
        }
        memoryBytes += bytes;
        boolean fits = shared.take(bytes);
        if (memoryBytes > settings.maxMemoryBytes()) {
            throw exceeded(
                    "needs more than " + settings.maxMemoryBytes() + " bytes of memory", "group or sort fewer rows");
        }
        if (!fits) {
            throw new TesseraException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The running queries together need more memory than the server has for them; try again later");
        }
    }

    /** Ends the query: stops its threads, and leaves its memory to others. */
    public synchronized void release() {
        cancel();
        shared.giveBack(memoryBytes);
        memoryBytes = 0;
        released = true;
    }

    /** Starts the clock again for a query that has worked so long. */
    public void resume(long spentNanos) {
        deadline = clock.millis() + settings.timeout().toMillis() - TimeUnit.NANOSECONDS.toMillis(spentNanos);
        check();
    }

    /** Fails if the query is cancelled or out of time. Called for every batch. */
    public void check() {
        if (rowsScanned.get() > ROWS_WITHOUT_A_TURN) {
            turn.proceed();
        }
        if (cancelled) {
            throw new TesseraException(ErrorCode.CANCELLED, "The query was cancelled");
        }
        if (clock.millis() > deadline) {
            throw exceeded("ran for more than " + settings.timeout().toMillis() + " ms", "narrow its filters");
        }
    }

    public void scanned(int rows, long bytes) {
        check();
        bytesScanned.addAndGet(bytes);
        if (rowsScanned.addAndGet(rows) > settings.maxRowsScanned()) {
            throw exceeded(
                    "scans more than " + settings.maxRowsScanned() + " rows",
                    "narrow its filters, add a cuboid for it");
        }
    }

    public void returned(int rows) {
        rowsReturned += rows;
        if (rowsReturned > settings.maxResultRows()) {
            throw exceeded("returns more than " + settings.maxResultRows() + " rows", "add a LIMIT");
        }
    }

    public ScanThrottle.Turn turn() {
        return turn;
    }

    public long rowsScanned() {
        return rowsScanned.get();
    }

    public long bytesScanned() {
        return bytesScanned.get();
    }

    public void cancel() {
        cancelled = true;
    }

    int threads() {
        return turn.usefulThreads();
    }

    private static TesseraException exceeded(String what, String advice) {
        return new TesseraException(
                ErrorCode.LIMIT_EXCEEDED, "The query " + what + "; " + advice + ", or raise the limit");
    }
}
