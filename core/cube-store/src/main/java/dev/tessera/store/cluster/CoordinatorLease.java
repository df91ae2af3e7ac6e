package dev.tessera.store.cluster;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Database;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jdbi.v3.core.Handle;

/**
 * The right to write the catalog, which one server has at a time. It lapses with its holder's row in the {@link
 * NodeTable}. Taking it raises the epoch, and every transaction locks the row and checks the epoch, so no clock bears on
 * whether a write is safe.
 */
public final class CoordinatorLease {
    private static final long NOT_HELD = -1;
    private static final String LAPSED =
            "NOT EXISTS (SELECT 1 FROM node WHERE id = coordinator.node AND expires_ms > " + NodeTable.NOW + ")";

    private final Database database;
    private final AtomicLong epoch = new AtomicLong(NOT_HELD);

    public CoordinatorLease(Database database) {
        this.database = database;
    }

    /** As far as this server knows. */
    public boolean held() {
        return epoch.get() != NOT_HELD;
    }

    /**
     * Takes the lease, if it is free or already in this server's name.
     *
     * @param catchUp runs once the previous holder can write no more, and before this one can
     */
    public boolean take(Node self, Runnable catchUp) {
        Optional<Long> taken = database.read(handle -> {
            // A holder that froze within a transaction still has the row locked.
            handle.select("SELECT pg_terminate_backend(pid) FROM pg_stat_activity, coordinator"
                            + " WHERE backend_xid = coordinator.xmax AND usename = current_user AND " + LAPSED)
                    .mapTo(Boolean.class)
                    .list();
            return handle.select(
                            "UPDATE coordinator SET epoch = epoch + 1, node = ? WHERE epoch = ? AND (node = ? OR "
                                    + LAPSED + ") RETURNING epoch",
                            self.id(),
                            stored(handle),
                            self.id())
                    .mapTo(Long.class)
                    .findOne();
        });
        taken.ifPresent(own -> {
            catchUp.run();
            epoch.set(own);
        });
        return taken.isPresent();
    }

    /** Asks the database whether the lease is still held. */
    public boolean confirm() {
        long own = epoch.get();
        if (own != NOT_HELD && database.read(CoordinatorLease::stored) != own) {
            epoch.compareAndSet(own, NOT_HELD);
            return false;
        }
        return own != NOT_HELD;
    }

    public void release(Node self) {
        epoch.set(NOT_HELD);
        database.execute("UPDATE coordinator SET epoch = epoch + 1, node = NULL WHERE node = ?", self.id());
    }

    /** Throws unless the lease is held, and then keeps it from being taken until the transaction ends. */
    void require(Handle transaction) {
        long own = epoch.get();
        if (own == NOT_HELD || lock(transaction) != own) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "This server is not the active coordinator; try again");
        }
    }

    static long lock(Handle handle) {
        return handle.select("SELECT epoch FROM coordinator FOR UPDATE")
                .mapTo(long.class)
                .one();
    }

    private static long stored(Handle handle) {
        return handle.select("SELECT epoch FROM coordinator").mapTo(long.class).one();
    }
}
