package dev.tessera.service.cluster;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.chore.Chores;
import dev.tessera.store.cluster.CoordinatorLease;
import dev.tessera.store.cluster.JournalTable;
import java.time.Duration;

/**
 * Keeps this server's copy of the catalog current, by asking for the journal's new entries many times a second.
 *
 * <p>A request is served only from a copy that was current at most {@link #STALENESS} before it came, and the
 * coordinator holds its replies back for that long after a write. So whatever a reply told of, every later request
 * sees on any server, and no server waits for another.
 */
final class Follower implements AutoCloseable {
    private static final Duration STALENESS = Duration.ofMillis(100);
    private static final Duration PAUSE = Duration.ofMillis(40);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final JournalTable journal;
    private final CoordinatorLease lease;
    private final Catalog catalog;
    private final Chores chores = Chores.graceful();
    private final Chores.Chore following;

    /** By {@link System#nanoTime}: the copy has every change that was made before this. */
    private volatile long currentAt = System.nanoTime() - PATIENCE.toNanos();

    /** Returns once the copy is current. */
    Follower(JournalTable journal, CoordinatorLease lease, Catalog catalog) {
        this.journal = journal;
        this.lease = lease;
        this.catalog = catalog;
        catchUp();
        this.following = chores.repeat("catalog follower", PAUSE, this::catchUp);
    }

    boolean inTouch() {
        return System.nanoTime() - currentAt < PATIENCE.toNanos();
    }

    void awaitCurrent() {
        long now = System.nanoTime();
        if (now - currentAt > STALENESS.toNanos()) {
            awaitCurrentAt(now - STALENESS.toNanos());
        }
    }

    void awaitSpread() {
        Uninterruptibles.sleepUninterruptibly(STALENESS.minusNanos(System.nanoTime() - journal.lastWriteNanos()));
    }

    @Override
    public void close() {
        chores.close();
    }

    private synchronized void awaitCurrentAt(long wanted) {
        following.hurry();
        long start = System.nanoTime();
        try {
            while (currentAt - wanted < 0) {
                // Once the catalog is known to be away, waiting would only pile requests up.
                if (!inTouch() && System.nanoTime() - start > STALENESS.toNanos() * 10) {
                    throw new TesseraException(
                            ErrorCode.UNAVAILABLE,
                            "This server has lost touch with the catalog, and does not answer from what may be out of date; try again");
                }
                wait(PAUSE.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while waiting for the catalog", e);
        }
    }

    private void catchUp() {
        long start = System.nanoTime();
        // The holder of the lease has made every change itself.
        if (!lease.confirm()) {
            journal.feed(catalog);
        }
        synchronized (this) {
            currentAt = start;
            notifyAll();
        }
    }
}
