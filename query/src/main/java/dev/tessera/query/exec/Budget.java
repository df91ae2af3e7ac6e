package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.query.api.QuerySettings;
import java.time.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Holds one query to its limits, and carries its cancellation. Safe for many threads. */
public final class Budget {
    /** A query that scans fewer is over before waiting for a permit would pay. */
    private static final int ROWS_WITHOUT_A_PERMIT = 1 << 15;

    private final QuerySettings settings;
    private final Clock clock;
    private final AtomicLong rowsScanned = new AtomicLong();
    private final AtomicLong bytesScanned = new AtomicLong();
    private final AtomicLong sourceBytes = new AtomicLong();
    private final SharedMemory shared;
    private final ScanThrottle.Permit permit;
    private long memoryBytes;
    private boolean released;
    private long rowsReturned;
    private volatile long deadline = Long.MAX_VALUE;
    private volatile boolean cancelled;

    public Budget(QuerySettings settings, Clock clock, SharedMemory shared, ScanThrottle throttle) {
        this.permit = throttle.forQuery();
        this.shared = shared;
        this.settings = settings;
        this.clock = clock;
    }

    /** The memory that one operator or structure holds. Safe for many threads. */
    public final class Reservation implements AutoCloseable {
        private final AtomicLong held = new AtomicLong();

        public void set(long bytes) {
            long more = bytes - held.getAndSet(bytes);
            if (more != 0) {
                charge(more);
            }
        }

        public void add(long bytes) {
            if (bytes != 0) {
                held.addAndGet(bytes);
                charge(bytes);
            }
        }

        @Override
        public void close() {
            set(0);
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
        if (bytes > 0 && memoryBytes > settings.maxMemoryBytes()) {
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
        if (rowsScanned.get() > ROWS_WITHOUT_A_PERMIT) {
            permit.proceed();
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

    void readFromSource(int rows, long bytes) {
        sourceBytes.addAndGet(bytes);
        scanned(rows, 0);
    }

    public long sourceBytes() {
        return sourceBytes.get();
    }

    public void returned(int rows) {
        rowsReturned += rows;
        if (rowsReturned > settings.maxResultRows()) {
            throw exceeded("returns more than " + settings.maxResultRows() + " rows", "add a LIMIT");
        }
    }

    public ScanThrottle.Permit permit() {
        return permit;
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

    int maxThreads() {
        return settings.threads();
    }

    int threads() {
        return permit.usefulThreads();
    }

    private static TesseraException exceeded(String what, String advice) {
        return new TesseraException(
                ErrorCode.LIMIT_EXCEEDED, "The query " + what + "; " + advice + ", or raise the limit");
    }
}
