package dev.tessera.server;

import dev.tessera.coordinator.holdings.HoldingsTable;
import dev.tessera.core.source.SourceStates;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Holdings;
import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.service.cluster.Cluster;
import dev.tessera.store.stream.StreamConditions;
import dev.tessera.store.stream.StreamTimes;
import java.time.Instant;

/** The states of sources, as this server's copy of the catalog has them. */
record CatalogStates(HoldingsTable batches, StreamConditions conditions, StreamTimes streamTimes, Cluster cluster)
        implements SourceStates {
    @Override
    public Holdings holdings(CubeState cube) {
        return batches.of(cube);
    }

    /** Without a coordinator nothing is committed, and nobody is there to record that. */
    @Override
    public StreamCondition stream(CubeState cube) {
        StreamCondition recorded = conditions.of(cube.id());
        return recorded.state() == StreamState.RUNNING && cluster.coordinator().isEmpty()
                ? new StreamCondition(
                        StreamState.STALLED, "No coordinator is active", recorded.skipped(), recorded.expired())
                : recorded;
    }

    @Override
    public Instant streamAsOf(CubeState cube) {
        return streamTimes.asOf(cube);
    }
}
