package dev.tessera.service.diagnostics;

import dev.tessera.coordinator.Background;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.coordinator.usage.UsageTable;
import dev.tessera.query.QueryEngine;
import dev.tessera.service.history.QueryMonitor;
import dev.tessera.service.history.UsageRecorder;
import dev.tessera.service.metrics.Metrics;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Database;
import java.io.Closeable;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;

/** What a server notes of its own work: the history of queries, the usage of cubes, and the metrics. */
public final class Diagnostics implements Closeable {
    private final QueryMonitor queries;
    private final UsageRecorder usage;
    private final Metrics metrics;
    private final Stores stores;
    private final QueryEngine engine;
    private final Background background = new Background();
    private volatile String node = "";

    public Diagnostics(Storage storage, QueryEngine engine, Duration slowQuery, Clock clock) {
        Database shared = storage.database().unfenced();
        this.queries = new QueryMonitor(storage.catalog(), shared, storage.json(), () -> node, slowQuery, clock);
        this.usage = new UsageRecorder(new UsageTable(shared, storage.json(), clock), clock);
        this.metrics = new Metrics(storage, queries);
        this.stores = storage.blobs();
        this.engine = engine;
        queries.onEnd(usage::add);
    }

    /** The server is known by the host and port of its URL, so this comes once it listens. */
    public void start(String url) {
        node = URI.create(url).getAuthority();
        metrics.start(node);
        metrics.addCache("result", engine::resultCacheHits, engine::resultCacheMisses);
        metrics.addCache(
                "block",
                () -> stores.cacheStats().hits(),
                () -> stores.cacheStats().misses());
        queries.runIn(background);
        background.repeat("saving of the cubes' usage", UsageRecorder.FLUSH_PAUSE, usage::flush);
        background.repeat("removal of dropped cubes' metrics", Duration.ofMinutes(1), metrics::forgetDropped);
    }

    public QueryMonitor queries() {
        return queries;
    }

    public UsageRecorder usage() {
        return usage;
    }

    public Metrics metrics() {
        return metrics;
    }

    @Override
    public void close() {
        background.close();
        metrics.close();
        usage.flush();
        queries.save();
    }
}
