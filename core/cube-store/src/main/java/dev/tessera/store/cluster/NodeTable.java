package dev.tessera.store.cluster;

import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Database;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The running servers. Each renews its own row, and the database's clock alone says when one has expired. */
public final class NodeTable {
    static final String NOW = "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::BIGINT";

    private static final Duration CLOCK_LEAP = Duration.ofHours(1);

    private final Database database;
    private final StoredJson json;

    /**
     * Who is there.
     *
     * @param nodes the oldest first
     */
    public record Members(List<Node> nodes, Optional<Node> coordinator) {}

    public NodeTable(Database database, Json json) {
        this.database = database;
        this.json = json.stored();
    }

    /** Forgets the expired, and any server on this home: its lock, which the caller holds, shows that one to be dead. */
    public void sweep(String home) {
        database.execute("DELETE FROM node WHERE home = ? OR expires_ms < " + NOW, home);
    }

    public void renew(Node node, String home, Duration lease, long oldestRead) {
        // A server that died while the database's clock was a year ahead must not keep its place for a year.
        database.execute(
                "UPDATE node SET expires_ms = " + NOW + " + ? WHERE expires_ms > " + NOW + " + ?",
                lease.toMillis(),
                lease.plus(CLOCK_LEAP).toMillis());
        database.execute(
                "INSERT INTO node (id, home, body, expires_ms, oldest_read) VALUES (?, ?, ?, " + NOW + " + ?, ?)"
                        + " ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms, oldest_read = excluded.oldest_read",
                node.id(),
                home,
                json.text(node),
                lease.toMillis(),
                oldestRead);
    }

    public void remove(Node node) {
        database.execute("DELETE FROM node WHERE id = ?", node.id());
    }

    public Members live() {
        Map<Node, Boolean> active = database.read(handle -> handle.select(
                        "SELECT body, id IN (SELECT node FROM coordinator) FROM node WHERE expires_ms > " + NOW)
                .map((row, context) -> Map.entry(json.read(row.getString(1), Node.class), row.getBoolean(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        return new Members(
                active.keySet().stream()
                        .sorted(Comparator.comparing(Node::started))
                        .toList(),
                active.entrySet().stream()
                        .filter(Map.Entry::getValue)
                        .map(Map.Entry::getKey)
                        .findAny());
    }
}
