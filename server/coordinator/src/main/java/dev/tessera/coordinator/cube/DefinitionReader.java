package dev.tessera.coordinator.cube;

import dev.tessera.coordinator.project.AllowedSources;
import dev.tessera.coordinator.project.Project;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Table;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.ingest.source.ProjectSources;
import dev.tessera.jobs.FlinkSettings;
import dev.tessera.sql.cubefile.CubeFile;
import dev.tessera.sql.yaml.Entry;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Catalog;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Reads a cube file, and refuses one that this server or the project cannot run. */
public final class DefinitionReader {
    private final Catalog catalog;
    private final ProjectSources sources;
    private final Stores stores;
    private final FlinkSettings flink;
    private final Quotas quotas;

    public DefinitionReader(
            Catalog catalog, ProjectSources sources, Stores stores, FlinkSettings flink, Quotas quotas) {
        this.catalog = catalog;
        this.sources = sources;
        this.stores = stores;
        this.flink = flink;
        this.quotas = quotas;
    }

    /** For the server's admin, whose cubes may be in any project and read anything. */
    CubeModel read(String text, String path) {
        // Known beforehand, since columns are inferred as the project's proxy user.
        String project = Entry.parse(text, String.valueOf(Path.of(path).getFileName()))
                .find("project")
                .map(Entry::name)
                .orElse(CubeFile.DEFAULT_PROJECT);
        return runnable(read(text, path, project, UnaryOperator.identity()));
    }

    /** For a user of one project. No source is touched before it is known to be allowed. */
    CubeModel readWithin(Project project, String text, String path) {
        AllowedSources allowed = new AllowedSources(project);
        CubeModel model = allowed.confine(read(text, path, project.name(), allowed::confine));
        ProjectRules.requireWithin(project.name(), model, catalog);
        return runnable(model);
    }

    private CubeModel read(String text, String path, String defaultProject, UnaryOperator<Table.BatchSource> confine) {
        Path file = Path.of(path).toAbsolutePath();
        return CubeFile.read(
                text,
                String.valueOf(file.getFileName()),
                Objects.requireNonNullElse(file.getParent(), file),
                defaultProject,
                source -> sources.of(defaultProject).inferColumns(confine.apply(source)),
                name -> catalog.find(name).map(CubeState::model));
    }

    private CubeModel runnable(CubeModel model) {
        Optional.ofNullable(model.lifecycle().store())
                .ifPresent(store -> stores.require(store, ErrorCode.INVALID_CUBE));
        flink.check(model);
        if (catalog.find(model.name()).isEmpty()) {
            quotas.requireRoom(model.project());
        }
        return model;
    }
}
