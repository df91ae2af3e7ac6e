package dev.tessera.store.remote;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import java.util.Map;

/** What a Flink task needs of a {@link CubeState}. */
public record CubeDefinition(
        String id, CubeModel model, long definition, Map<String, PartRef> lookups, StoreAccess access) {}
