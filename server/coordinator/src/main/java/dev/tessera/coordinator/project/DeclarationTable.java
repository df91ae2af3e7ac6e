package dev.tessera.coordinator.project;

import dev.tessera.core.model.Declarations;
import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Mirror;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The projects' tables and views: durable in the catalog, and held in memory so that reading costs nothing. */
public final class DeclarationTable {
    private final StoredJson json;
    private final Mirror<Map<String, Declarations>> byProject;

    public DeclarationTable(Database database, Json json) {
        this.json = json.stored();
        this.byProject = database.mirror(this::load);
    }

    /** The same object until the catalog is read again. */
    public Declarations of(String project) {
        return byProject.get().getOrDefault(project, Declarations.NONE);
    }

    public void save(String project, Declarations declarations) {
        byProject.write(handle -> handle.execute(
                "INSERT INTO declarations (project, body) VALUES (?, ?) ON CONFLICT (project) DO UPDATE SET body = excluded.body",
                project,
                json.text(declarations)));
    }

    private Map<String, Declarations> load(Handle handle) {
        return handle.select("SELECT project, body FROM declarations")
                .map((row, context) -> Map.entry(row.getString(1), json.read(row.getString(2), Declarations.class)))
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
