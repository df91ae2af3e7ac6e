package dev.tessera.store.cluster;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Change;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Journal;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;

/** The journal in PostgreSQL. The coordinator's lease puts its entries in order, without gaps. */
public final class JournalTable implements Journal {
    /** A server that falls further behind reads the whole catalog again. */
    private static final int KEPT = 20_000;

    private static final int TRIM_EVERY = 500;

    /** A few heartbeats. */
    private static final Duration READERS_WAIT = Duration.ofSeconds(3);

    private static final Duration READERS_POLL = Duration.ofMillis(100);

    private final Database database;
    private final CoordinatorLease lease;
    private final StoredJson json;
    private volatile long lastWriteNanos = System.nanoTime();

    public JournalTable(Database database, CoordinatorLease lease, Json json) {
        this.database = database;
        this.lease = lease;
        this.json = json.stored();
    }

    /** Gives a catalog every change that was made before this call. */
    public void feed(Catalog catalog) {
        long known = catalog.revision();
        NavigableMap<Long, Change> changes = new TreeMap<>();
        // The latest entry comes too, which shows a database that has been set back.
        database.read(handle -> handle.select(
                                "SELECT revision, CASE WHEN revision > ? THEN body END FROM journal"
                                        + " WHERE revision >= LEAST(?, (SELECT MAX(revision) FROM journal))",
                                known,
                                known)
                        .map((row, context) -> Map.entry(row.getLong(1), Optional.ofNullable(row.getString(2))))
                        .list())
                .forEach(entry -> {
                    if (entry.getKey() < known) {
                        catalog.reload();
                    }
                    entry.getValue().ifPresent(body -> changes.put(entry.getKey(), json.read(body, Change.class)));
                });
        if (!changes.isEmpty()) {
            catalog.follow(changes);
        }
    }

    /** By {@link System#nanoTime}, when this server's latest transaction ended. */
    public long lastWriteNanos() {
        return lastWriteNanos;
    }

    @Override
    public void admit(Handle transaction) {
        lease.require(transaction);
    }

    @Override
    public void ended() {
        lastWriteNanos = System.nanoTime();
    }

    @Override
    public long append(Handle transaction, Change change) {
        long revision = transaction
                .select(
                        "INSERT INTO journal SELECT COALESCE(MAX(revision), 0) + 1, ? FROM journal RETURNING revision",
                        json.text(change))
                .mapTo(long.class)
                .one();
        if (revision % TRIM_EVERY == 0) {
            transaction.execute("DELETE FROM journal WHERE revision <= ?", revision - KEPT);
        }
        return revision;
    }

    @Override
    public void awaitWriter(Handle handle) {
        CoordinatorLease.lock(handle);
    }

    @Override
    public long revision(Handle handle) {
        return handle.select("SELECT COALESCE(MAX(revision), 0) FROM journal")
                .mapTo(long.class)
                .one();
    }

    @Override
    public long oldestRead(long wanted) {
        long start = System.nanoTime();
        while (true) {
            long oldest = database.read(handle -> handle.select(
                            "SELECT COALESCE(MIN(oldest_read), ?) FROM node, coordinator"
                                    + " WHERE id IS DISTINCT FROM coordinator.node AND expires_ms > " + NodeTable.NOW,
                            Long.MAX_VALUE)
                    .mapTo(long.class)
                    .one());
            if (oldest >= wanted || System.nanoTime() - start > READERS_WAIT.toNanos()) {
                return oldest;
            }
            Uninterruptibles.sleepUninterruptibly(READERS_POLL);
        }
    }
}
