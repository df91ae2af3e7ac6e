package dev.tessera.store.catalog;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Something small that is durable in the database, and held in every server's memory so that reading costs nothing. */
public final class Mirror<T> {
    private final Database database;
    private final Function<Handle, T> load;
    private volatile @Nullable T value;

    Mirror(Database database, Function<Handle, T> load) {
        this.database = database;
        this.load = load;
    }

    /** The same object until it is read again. */
    public T get() {
        T held = value;
        return held == null ? reload() : held;
    }

    /** Runs a transaction that changes it. Even a failed one may have been made, so it is read again in any case. */
    public void write(Consumer<Handle> work) {
        try {
            database.write(handle -> {
                work.accept(handle);
                database.journal().append(handle, Change.SETTINGS);
            });
        } finally {
            reload();
        }
    }

    /** If this fails, the old value is not used again. */
    synchronized T reload() {
        T loaded = null;
        try {
            loaded = database.read(load);
            return loaded;
        } finally {
            value = loaded;
        }
    }
}
