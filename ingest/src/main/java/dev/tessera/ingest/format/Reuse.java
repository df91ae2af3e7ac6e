package dev.tessera.ingest.format;

import java.io.IOException;
import java.util.function.ToLongFunction;

/** What readers of one version of a file may keep for later ones. {@link #NONE} keeps nothing. Safe for many threads. */
public interface Reuse {
    Reuse NONE = new Reuse() {};

    /** Reads a value from the file. */
    interface Loader<T> {
        T load() throws IOException;
    }

    /** The value that was loaded for an equal key, if it is still kept. Nobody may change it. */
    default <T> T remember(Object key, ToLongFunction<T> bytes, Loader<T> loader) throws IOException {
        return loader.load();
    }

    /** A buffer of at least this length, with any content. */
    default byte[] take(int length) {
        return new byte[length];
    }

    /** Takes back a buffer that nothing refers to any more. */
    default void release(byte[] buffer) {}
}
