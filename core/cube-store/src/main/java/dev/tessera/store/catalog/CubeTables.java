package dev.tessera.store.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Timeline;
import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** The SQL behind {@link Catalog}. */
final class CubeTables {
    private final StoredJson json;

    private record Lookups(@JsonProperty("tables") Map<String, PartRef> tables) {}

    CubeTables(Json json) {
        this.json = json.stored();
    }

    List<CubeState> load(Handle handle) {
        Map<String, List<Segment>> segments = new HashMap<>();
        handle.createQuery("SELECT cube_id, body FROM segment")
                .map(row -> Map.entry(
                        row.getColumn(1, String.class), json.read(row.getColumn(2, String.class), Segment.class)))
                .forEach(entry -> segments.computeIfAbsent(entry.getKey(), id -> new ArrayList<>())
                        .add(entry.getValue()));
        return handle.createQuery("SELECT id, model, definition, version, lookups FROM cube")
                .map((row, context) -> new CubeState(
                        row.getString(1),
                        json.read(row.getString(2), CubeModel.class),
                        row.getLong(3),
                        row.getLong(4),
                        new Timeline(segments.getOrDefault(row.getString(1), List.of())),
                        json.read(row.getString(5), Lookups.class).tables()))
                .list();
    }

    void insert(Handle handle, CubeState cube) {
        handle.execute(
                "INSERT INTO cube (id, name, model, definition, version, lookups) VALUES (?, ?, ?, ?, ?, ?)",
                cube.id(),
                cube.name().toLowerCase(Locale.ROOT),
                json.text(cube.model()),
                cube.definition(),
                cube.version(),
                json.text(new Lookups(cube.lookups())));
    }

    void delete(Handle handle, CubeState cube) {
        handle.execute("DELETE FROM cube WHERE id = ?", cube.id());
    }

    /** Writes what differs, provided that the stored version is still the earlier one. */
    void update(Handle handle, CubeState before, Change.Cube after) {
        int updated = handle.execute(
                "UPDATE cube SET version = ?, lookups = ? WHERE id = ? AND version = ?",
                after.version(),
                json.text(new Lookups(after.lookups())),
                before.id(),
                before.version());
        if (updated == 0) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "Another server has changed cube " + before.name());
        }
        if (after.model() != null) {
            handle.execute(
                    "UPDATE cube SET model = ?, definition = ? WHERE id = ?",
                    json.text(after.model()),
                    after.definition(),
                    after.id());
        }
        after.removed().forEach(id -> handle.execute("DELETE FROM segment WHERE id = ?", id));
        after.added()
                .forEach(segment -> handle.execute(
                        "INSERT INTO segment (id, cube_id, body) VALUES (?, ?, ?)",
                        segment.id(),
                        after.id(),
                        json.text(segment)));
    }

    void insertInline(Handle handle, Map<String, byte[]> parts) {
        parts.forEach(
                (key, bytes) -> handle.execute("INSERT INTO inline_part (part_key, bytes) VALUES (?, ?)", key, bytes));
    }

    boolean tombstoned(Handle handle, String key) {
        return handle.select("SELECT 1 FROM tombstone WHERE part_key = ?", key)
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    void tombstone(Handle handle, Collection<String> keys, Instant now, Duration life) {
        handle.execute(
                "DELETE FROM tombstone WHERE created_ms < " + SteadyClock.TRUSTED_MILLIS + " - ?", life.toMillis());
        for (String key : keys) {
            // An inline part arrives with its commit, so no later one can name it.
            if (handle.execute("DELETE FROM inline_part WHERE part_key = ?", key) == 0) {
                handle.execute(
                        "INSERT INTO tombstone (part_key, created_ms) VALUES (?, ?) ON CONFLICT DO NOTHING",
                        key,
                        now.toEpochMilli());
            }
        }
    }
}
