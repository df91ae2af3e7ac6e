package dev.tessera.query.exec;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lets only as many large scans run as there are cores, first come first served. The system shares the cores equally among threads,
 * so many clients at once would starve streams and sealing, whose backlog then makes every query slower still. Both the
 * wait for a permit and the time that it is held are short, so a slow query holds nobody up for long. Safe for many threads.
 */
public final class ScanThrottle {
    private final int cores;
    private final Semaphore free;
    private final AtomicInteger fetching = new AtomicInteger();
    private final long patienceNanos;

    /** The patience is how long a query waits for its permit at most, and how long it keeps it. */
    public ScanThrottle(int cores, Duration patience) {
        this.cores = cores;
        this.free = new Semaphore(cores, true);
        this.patienceNanos = patience.toNanos();
    }

    /** One query's single permit. Only the thread that fetches its rows waits for it; its helpers go on. */
    public final class Permit {
        private volatile @Nullable Thread fetcher;
        private boolean asked;
        private boolean held;
        private long since;

        /** The calling thread begins to fetch rows. */
        public void enter() {
            fetcher = Thread.currentThread();
            fetching.incrementAndGet();
        }

        /** It has its rows, and the query now waits for its client. */
        public void leave() {
            fetching.decrementAndGet();
            fetcher = null;
            giveUp();
        }

        /** Sharing a scan out costs a merge, which pays only on cores that no other query wants. */
        int usefulThreads() {
            int others = fetching.get() - (fetcher == null ? 0 : 1);
            return Math.max(1, cores - others);
        }

        /** Waits for the permit the first time, and later gives it up if it has lasted too long. */
        void proceed() {
            if (!Thread.currentThread().equals(fetcher)) {
                return;
            }
            if (!asked) {
                asked = true;
                held = Uninterruptibles.tryAcquireUninterruptibly(free, patienceNanos, TimeUnit.NANOSECONDS);
                since = System.nanoTime();
            } else if (held && System.nanoTime() - since > patienceNanos) {
                giveUp();
            }
        }

        private void giveUp() {
            if (held) {
                held = false;
                free.release();
            }
        }
    }

    public Permit forQuery() {
        return new Permit();
    }
}
