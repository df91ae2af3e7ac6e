package dev.tessera.http;

import dev.tessera.service.access.Access;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.store.cluster.Node;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The servers that share the catalog. */
public final class ClusterRoutes implements Routes {
    private final Cluster cluster;

    /** {@code active} marks the active coordinator. */
    private record NodeView(
            String id, String url, List<String> roles, Map<String, String> stores, boolean active, Instant started) {}

    public ClusterRoutes(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void addTo(Api api) {
        api.on(Placement.HERE).get("/nodes", Access.SERVER, (call, session) -> {
            Optional<Node> active = cluster.coordinator();
            return cluster.nodes().stream()
                    .map(node -> new NodeView(
                            node.id(),
                            node.url(),
                            node.roles(),
                            node.stores(),
                            active.equals(Optional.of(node)),
                            node.started()))
                    .toList();
        });
    }
}
