package dev.tessera.coordinator.storage;

import com.google.common.base.Ticker;
import dev.tessera.merge.AppendBoundaries;
import dev.tessera.store.Json;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.FilePins;
import dev.tessera.store.catalog.Installation;
import dev.tessera.store.catalog.SteadyClock;
import dev.tessera.store.part.PartStore;
import java.nio.file.Path;
import java.time.Clock;

/** The catalog and the stores, with what guards them: the truth that every use case reads and writes. */
public record Storage(
        Database database,
        Json json,
        SteadyClock clock,
        Catalog catalog,
        FilePins leases,
        AppendBoundaries cuts,
        StoreSettings storeSettings,
        String installation,
        Stores blobs,
        PartStore parts) {
    public static Storage over(Database database, StoreSettings store, Path cache, Clock clock) {
        Json json = new Json();
        SteadyClock steady = new SteadyClock(database, clock, Ticker.systemTicker());
        Catalog catalog = new Catalog(database, json, steady.latest());
        String installation = Installation.id(database);
        Stores blobs = store.open(installation, cache);
        return new Storage(
                database,
                json,
                steady,
                catalog,
                catalog.leases(),
                new AppendBoundaries(catalog),
                store,
                installation,
                blobs,
                new PartStore(catalog, blobs));
    }
}
