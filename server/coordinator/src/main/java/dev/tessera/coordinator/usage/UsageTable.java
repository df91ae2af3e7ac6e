package dev.tessera.coordinator.usage;

import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Database;
import java.time.Clock;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Each cube's {@link CubeUsage} in the catalog, where every query server adds to it. */
public final class UsageTable {
    private final Database database;
    private final StoredJson json;
    private final Clock clock;

    public UsageTable(Database database, Json json, Clock clock) {
        this.database = database;
        this.json = json.stored();
        this.clock = clock;
    }

    /** Faded to the present. */
    public CubeUsage get(String cubeId) {
        return database.read(handle -> find(handle, cubeId))
                .orElse(CubeUsage.NONE)
                .at(clock.instant());
    }

    /** Does nothing for a cube that has been dropped. */
    public void add(String cubeId, CubeUsage more) {
        database.write(handle -> {
            // Locks the row, so that servers add one after another.
            handle.execute(
                    "INSERT INTO cube_usage (cube_id, body) SELECT id, ? FROM cube WHERE id = ? ON CONFLICT (cube_id) DO UPDATE SET cube_id = excluded.cube_id",
                    json.text(CubeUsage.NONE),
                    cubeId);
            find(handle, cubeId)
                    .ifPresent(old -> handle.execute(
                            "UPDATE cube_usage SET body = ? WHERE cube_id = ?", json.text(old.plus(more)), cubeId));
        });
    }

    private Optional<CubeUsage> find(Handle handle, String cubeId) {
        return handle.select("SELECT body FROM cube_usage WHERE cube_id = ?", cubeId)
                .mapTo(String.class)
                .findOne()
                .map(body -> json.read(body, CubeUsage.class).notAfter(clock.instant()));
    }
}
