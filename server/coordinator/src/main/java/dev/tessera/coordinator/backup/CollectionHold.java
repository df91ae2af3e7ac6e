package dev.tessera.coordinator.backup;

import dev.tessera.store.catalog.FilePins;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * The pin of backups and restores: while one is out, nothing is collected. {@link FilePins} would not do, since they
 * keep only parts, and not the files of dictionaries.
 */
public final class CollectionHold {
    private final AtomicInteger holders = new AtomicInteger();
    /** Collections share it, and a new holder has it alone for a moment. */
    private final ReadWriteLock collecting = new ReentrantReadWriteLock();

    /** Waits for the collections that are under way. */
    FilePins.Pin take() {
        collecting.writeLock().lock();
        try {
            holders.incrementAndGet();
            return holders::decrementAndGet;
        } finally {
            collecting.writeLock().unlock();
        }
    }

    /** The collection's result, or nothing if it may not run now. */
    public <T> Optional<T> unlessHeld(Supplier<T> collection) {
        collecting.readLock().lock();
        try {
            return holders.get() > 0 ? Optional.empty() : Optional.of(collection.get());
        } finally {
            collecting.readLock().unlock();
        }
    }
}
