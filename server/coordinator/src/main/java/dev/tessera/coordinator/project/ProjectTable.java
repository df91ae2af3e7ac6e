package dev.tessera.coordinator.project;

import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Mirror;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The projects' settings: durable in the catalog, and held in memory so that reading costs nothing. */
public final class ProjectTable {

    private final StoredJson json;
    private final Mirror<Map<String, Project>> projects;

    public ProjectTable(Database database, Json json) {

        this.json = json.stored();
        this.projects = database.mirror(this::load);
    }

    /** A project for which nothing was set has no limits, and nothing is allowed to it. */
    public Project get(String name) {
        Project project = projects.get().get(name);
        return project == null ? new Project(name, Project.Limits.NONE, Stores.DEFAULT, List.of()) : project;
    }

    /** Those for which something was set. */
    public Set<String> names() {
        return projects.get().keySet();
    }

    /** Changes a project, doing the extra work in the same transaction. */
    public synchronized Project update(String name, UnaryOperator<Project> change, Consumer<Handle> extraWork) {
        Project changed = change.apply(get(name));
        projects.write(handle -> {
            handle.execute(
                    "INSERT INTO project (name, body) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body",
                    name,
                    json.text(changed));
            extraWork.accept(handle);
        });

        return changed;
    }

    private Map<String, Project> load(Handle handle) {
        return handle.select("SELECT body FROM project")
                .mapTo(String.class)
                .map(body -> json.read(body, Project.class))
                .collect(Collectors.toUnmodifiableMap(Project::name, project -> project));
    }
}
