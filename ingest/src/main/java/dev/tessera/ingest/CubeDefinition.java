package dev.tessera.ingest;

import dev.tessera.client.ApiClient;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.store.backends.StoreAccess;
import java.util.Map;

/** What a Flink task needs of a {@link CubeState}. */
public record CubeDefinition(
        String id, CubeModel model, long definition, Map<String, PartRef> lookups, StoreAccess access) {
    public static CubeDefinition fetch(ApiClient server, String cubeId) {
        return server.call(ApiClient.path("internal", "cubes", cubeId), Map.of(), CubeDefinition.class);
    }
}
