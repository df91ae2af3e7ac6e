package dev.tessera.coordinator.project;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.ingest.CubeDefinition;
import dev.tessera.store.backends.StoreAccess;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.hadoop.KerberosLogin;
import dev.tessera.store.part.PartUploader;
import java.util.Map;
import java.util.Objects;

/** Says where a cube's new parts go: to its own `store`, or else its project's, or else the default one. */
public final class StoreChoice {
    private final Stores stores;
    private final StoreSettings settings;
    private final String installation;
    private final ProjectTable projects;

    public StoreChoice(Stores stores, StoreSettings settings, String installation, ProjectTable projects) {
        this.stores = stores;
        this.settings = settings;
        this.installation = installation;
        this.projects = projects;
    }

    public PartUploader uploader(CubeModel model) {
        return new PartUploader(stores, storeOf(model), model);
    }

    /** What a Flink task needs to work on a cube with these lookup snapshots. */
    public CubeDefinition definition(CubeState cube, Map<String, PartRef> lookups) {
        if (settings.hadoop().kerberos() != null) {
            // Embedded tasks use this process's login.
            KerberosLogin.ensure(settings.hadoop());
        }
        StoreAccess access = new StoreAccess(
                new StoreSettings(settings.locations(), settings.hadoop().withoutKeytab(), settings.cacheBytes()),
                installation,
                storeOf(cube.model()));
        return new CubeDefinition(cube.id(), cube.model(), cube.definition(), lookups, access);
    }

    private String storeOf(CubeModel model) {
        return Objects.requireNonNullElseGet(
                model.lifecycle().store(), () -> projects.get(model.project()).store());
    }
}
