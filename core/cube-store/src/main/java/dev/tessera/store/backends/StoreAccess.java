package dev.tessera.store.backends;

/**
 * Where a cube's new parts go, and how a Flink task gets there and to the cube's sources. It may hold secrets.
 *
 * @param store one of the stores' names
 */
public record StoreAccess(StoreSettings stores, String installation, String store) {
    public Stores open() {
        return stores.open(installation);
    }
}
