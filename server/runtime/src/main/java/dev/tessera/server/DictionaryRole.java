package dev.tessera.server;

import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.dict.DictionaryEndpoint;
import dev.tessera.dict.DictionaryService;
import dev.tessera.dict.LeasedOwners;
import dev.tessera.dict.ShardOwners;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Installation;
import java.io.Closeable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's part in the global dictionaries: it serves them all, its share of their shards, or only forwards. */
final class DictionaryRole implements Closeable {
    /** As many processes as this can share a dictionary that is made while there may be several. */
    private static final int SHARED_SHARDS = 8;

    private final LocalNode base;
    private final @Nullable LeasedOwners peers;
    private final Stores stores;
    private final DictionaryService service;

    DictionaryRole(LocalNode base) {
        ServerSettings settings = base.settings();
        Database database = base.database();
        this.base = base;
        this.peers = settings.cluster().shared()
                ? new LeasedOwners(
                        database,
                        url -> DictionaryEndpoint.of(
                                new ApiClient(new ServerAddress(url, base.taskToken(), certificateAt(url)))),
                        settings.cluster().lease(),
                        settings.clock())
                : null;
        this.stores = settings.store().open(Installation.id(database));
        DictionaryService.Settings sizes =
                DictionaryService.Settings.in(base.home().cache());
        this.service = peers == null
                ? new DictionaryService(database, stores, sizes, ShardOwners.ALONE)
                : new DictionaryService(database, stores, sizes.withShards(SHARED_SHARDS), peers);
    }

    DictionaryService service() {
        return service;
    }

    /** Takes a share of the shards if this server has the role. It must have joined the cluster. */
    void join() {
        if (peers != null && base.settings().roles().dictionaries()) {
            peers.serveAt(base.cluster().self().url());
        }
    }

    @Override
    public void close() {
        try (stores;
                service) {
            if (peers != null) {
                peers.close();
            }
        }
    }

    /** Servers on SQLite are not listed, and share one certificate. */
    private @Nullable String certificateAt(String url) {
        return base.cluster().nodes().stream()
                .filter(node -> node.url().equals(url))
                .flatMap(node -> Stream.ofNullable(node.certificate()))
                .findAny()
                .orElse(base.settings().certificate());
    }
}
