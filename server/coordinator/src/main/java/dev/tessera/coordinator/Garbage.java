package dev.tessera.coordinator;

import static java.util.Objects.requireNonNull;

import dev.tessera.coordinator.backup.CollectionHold;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.merge.Expiry;
import dev.tessera.merge.GarbageCollector;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.catalog.StoreMarks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** Collects parts and dictionaries, unless a backup or another catalog may need them. */
public final class Garbage {
    private static final Duration COLLECTION_PAUSE = Duration.ofSeconds(30);
    private static final Duration MARK_PAUSE = Duration.ofMillis(250);

    private final Storage storage;
    private final Expiry expiry;
    private final CollectionHold hold;
    private final LongSupplier dictionaries;
    private final GarbageCollector parts;

    /** By store. */
    private final Map<String, StoreMarks> marks = new TreeMap<>();

    /** {@code dictionaries} collects those, and returns the bytes freed. */
    Garbage(Storage storage, Expiry expiry, CollectionHold hold, LongSupplier dictionaries) {
        this.storage = storage;
        this.expiry = expiry;
        this.hold = hold;
        this.dictionaries = dictionaries;
        storage.storeSettings()
                .locations()
                .forEach((store, location) -> marks.put(
                        store,
                        new StoreMarks(
                                storage.database(),
                                storage.catalog(),
                                storage.blobs(),
                                store,
                                location.localFolder().orElse(null))));
        this.parts = new GarbageCollector(
                storage.catalog(),
                storage.leases(),
                storage.blobs(),
                storage.blobs().everywhere(BlobStore.PARTS),
                storage.parts(),
                this::requireUnshared);
    }

    void runIn(Background background) {
        marks.forEach((store, own) -> background.repeat("marking of store " + store, MARK_PAUSE, own::update));
        background.repeat("garbage collection", COLLECTION_PAUSE, () -> hold.unlessHeld(parts::collectRound));
        background.repeat("dictionary collection", COLLECTION_PAUSE, () -> hold.unlessHeld(this::collectDictionaries));
    }

    /** Drops what has expired, then deletes all that nothing needs. */
    public GarbageCollector.Collected collect() {
        return hold.unlessHeld(this::expireAndCollect)
                .orElseThrow(() -> new TesseraException(
                        ErrorCode.CONFLICT,
                        "Nothing is collected while a backup or a restore runs; try again after it"));
    }

    /** Makes this catalog the only one whose files the stores keep. */
    public void claimStores() {
        marks.values().forEach(StoreMarks::claim);
    }

    /** One sentence for each store that another catalog was last seen to use. */
    List<String> sharedStores() {
        return marks.values().stream()
                .flatMap(store -> store.problem().stream())
                .toList();
    }

    private GarbageCollector.Collected expireAndCollect() {
        storage.catalog().cubes().forEach(cube -> expiry.run(cube.id()));
        GarbageCollector.Collected collected = parts.collectNow();
        return new GarbageCollector.Collected(collected.files(), collected.bytes() + collectDictionaries());
    }

    private long collectDictionaries() {
        requireUnshared(Stores.DEFAULT);
        return dictionaries.getAsLong();
    }

    private void requireUnshared(String store) {
        requireNonNull(marks.get(store)).requireUnshared();
    }
}
