package dev.tessera.server;

import com.google.common.io.Closer;
import dev.tessera.coordinator.Background;
import dev.tessera.coordinator.Tenancy;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.segment.SegmentSource;
import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.query.QueryEngine;
import dev.tessera.realtime.RealtimeSegments;
import dev.tessera.realtime.fragment.RecentDemands;
import dev.tessera.service.diagnostics.Diagnostics;
import dev.tessera.store.blob.DeletedMappings;
import java.time.Duration;

/** What a server with the query or the coordinator role keeps for as long as it runs. None of it needs a coordinator. */
public record QueryRole(Storage storage, Tenancy tenancy, QueryEngine engine, Diagnostics diagnostics) {
    private static final Duration RELEASE_PAUSE = Duration.ofMinutes(1);
    private static final long MAX_DELETED_BYTES = 1L << 30;

    static QueryRole open(LocalNode base, Closer parts) {
        ServerSettings settings = base.settings();
        Storage storage = Storage.over(
                base.cluster().fence(base.database()),
                settings.store(),
                base.home().cache(),
                settings.clock());
        parts.register(storage.blobs()::close);
        Background background = new Background();
        parts.register(background::close);
        background.repeat("release of deleted files", RELEASE_PAUSE, () -> {
            storage.parts().forgetUnreferenced();
            DeletedMappings.releaseAbove(MAX_DELETED_BYTES);
        });
        Tenancy tenancy = new Tenancy(storage, settings.clock());
        parts.register(tenancy::close);
        SegmentSource segments = storage.parts();
        RecentDemands demands = new RecentDemands();
        if (settings.roles().query()) {
            RealtimeSegments folded = new RealtimeSegments(
                    storage.catalog(),
                    segments,
                    demands,
                    RealtimeSegments.Settings.in(base.home().cache()));
            parts.register(folded::close);
            segments = folded;
        }
        QueryEngine engine = new QueryEngine(
                tenancy.switches()::enabledCubes,
                cubeId -> condition(base, tenancy, cubeId),
                segments,
                settings.queries(),
                settings.clock());
        parts.register(engine::close);
        Diagnostics diagnostics = parts.register(
                new Diagnostics(storage, engine, settings.operations().slowQuery(), settings.clock()));
        diagnostics
                .queries()
                .onEnd(trace -> trace.work().scans().forEach(scan -> demands.add(scan.cubeId(), scan.wanted())));
        return new QueryRole(storage, tenancy, engine, diagnostics);
    }

    /** Without a coordinator nothing is committed, and nobody is there to record that. */
    private static StreamCondition condition(LocalNode base, Tenancy tenancy, String cubeId) {
        StreamCondition recorded = tenancy.streams().of(cubeId);
        return recorded.state() == StreamState.RUNNING
                        && base.cluster().coordinator().isEmpty()
                ? new StreamCondition(StreamState.STALLED, "No coordinator is active")
                : recorded;
    }
}
