package dev.tessera.store.dictionary;

import dev.tessera.store.catalog.Database;
import java.time.Instant;
import java.util.List;

/** The leases of the processes that serve dictionaries. They decide who is asked; {@link DictionaryLog} does the fencing. */
public final class DictionaryNodes {
    private final Database database;

    public DictionaryNodes(Database database) {
        this.database = database;
    }

    public void renew(String url, Instant expiry) {
        database.write(handle -> handle.execute(
                "INSERT INTO dictionary_node VALUES (?, ?)"
                        + " ON CONFLICT (url) DO UPDATE SET expires_ms = excluded.expires_ms",
                url,
                expiry.toEpochMilli()));
    }

    public void release(String url) {
        database.write(handle -> handle.execute("DELETE FROM dictionary_node WHERE url = ?", url));
    }

    /** A lease that runs past {@code limit} was taken while the clock was ahead, and has not been renewed since. */
    public List<String> live(Instant now, Instant limit) {
        return database.read(handle -> handle.select(
                        "SELECT url FROM dictionary_node WHERE expires_ms > ? AND expires_ms < ?",
                        now.toEpochMilli(),
                        limit.toEpochMilli())
                .mapTo(String.class)
                .list());
    }
}
