package dev.tessera.core.timeline;

import dev.tessera.core.model.CubeModel;
import java.util.Map;

/**
 * A cube at one catalog version. A query reads one of these from start to end.
 *
 * @param id differs between a cube and one made later under the same name, or rebuilt on another basis
 * @param definition goes up when the model changes
 * @param version goes up with every commit
 * @param lookups by table name, the latest snapshot of each lookup table
 */
public record CubeState(
        String id, CubeModel model, long definition, long version, Timeline timeline, Map<String, PartRef> lookups) {
    public String name() {
        return model.name();
    }
}
