package dev.tessera.coordinator;

import dev.tessera.coordinator.cube.CubeFiles;
import dev.tessera.coordinator.cube.DisabledCubes;
import dev.tessera.coordinator.project.ProjectTable;
import dev.tessera.coordinator.project.Quotas;
import dev.tessera.coordinator.project.SourcePermissions;
import dev.tessera.coordinator.project.UsageLog;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.store.stream.StreamConditions;
import java.time.Clock;
import java.time.Duration;

/** The projects, their limits and usage, the cubes' switches and the streams' conditions: what queries heed whether or not a coordinator is active. */
public final class Tenancy implements AutoCloseable {
    private final DisabledCubes switches;
    private final StreamConditions streams;
    private final ProjectTable projects;
    private final SourcePermissions permissions;
    private final UsageLog usage;
    private final Quotas quotas;
    private final Background background = new Background();

    public Tenancy(Storage storage, Clock clock) {
        this.switches = new DisabledCubes(storage.catalog(), storage.database());
        this.streams = new StreamConditions(storage.database());
        this.projects = new ProjectTable(storage.database(), storage.json());
        this.permissions = new SourcePermissions(projects, new CubeFiles(storage.database(), storage.json()));
        this.usage = new UsageLog(storage.database().unfenced(), clock);
        this.quotas = new Quotas(storage.catalog(), projects, usage);
        background.repeat("usage accounting", Duration.ofSeconds(10), usage::flush);
    }

    public DisabledCubes switches() {
        return switches;
    }

    public StreamConditions streams() {
        return streams;
    }

    public ProjectTable projects() {
        return projects;
    }

    public SourcePermissions permissions() {
        return permissions;
    }

    public UsageLog usage() {
        return usage;
    }

    public Quotas quotas() {
        return quotas;
    }

    @Override
    public void close() {
        background.close();
        usage.flush();
    }
}
