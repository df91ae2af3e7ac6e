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

    private final LocalNode node;
    private final @Nullable LeasedOwners peers;
    private final Stores stores;
    private final DictionaryService service;

    DictionaryRole(LocalNode node) {
        ServerSettings settings = node.settings();
        Database database = node.database();
        this.node = node;
        this.peers = settings.cluster().shared()
                ? new LeasedOwners(
                        database,
                        url -> DictionaryEndpoint.of(
                                new ApiClient(new ServerAddress(url, node.taskToken(), certificateAt(url)))),
                        settings.cluster().lease(),
                        settings.clock())
                : null;
        this.stores = settings.store().open(Installation.id(database));
        DictionaryService.Settings sizes =
                DictionaryService.Settings.in(node.home().cache());
        this.service = peers == null
                ? new DictionaryService(database, stores, sizes, ShardOwners.ALONE)
                : new DictionaryService(database, stores, sizes.withShards(SHARED_SHARDS), peers);
    }

    DictionaryService service() {
        return service;
    }

    /** Takes a share of the shards if this server has the role. It must have joined the cluster. */
    void join() {
        if (peers != null && node.settings().roles().dictionaries()) {
            peers.serveAt(node.cluster().self().url());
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
        return node.cluster().nodes().stream()
                .filter(peer -> peer.url().equals(url))
                .flatMap(peer -> Stream.ofNullable(peer.certificate()))
                .findAny()
                .orElse(node.settings().certificate());
    }
}
