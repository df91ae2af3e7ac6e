package dev.tessera.store.blob;

import dev.tessera.core.segment.Blob;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * A connection to the servers behind a {@code RemoteStore}, with the contract of {@link BlobStore}. Safe for many threads.
 * A missing blob is a {@link java.io.FileNotFoundException}.
 */
public interface Backend extends Closeable {
    /** Returns only if the servers answer. */
    void check() throws IOException;

    void write(String key, Blob content) throws IOException;

    long length(String key) throws IOException;

    /** Some bytes of a blob that has the given length. */
    byte[] read(String key, long length, long offset, int count) throws IOException;

    List<BlobStore.Entry> list(String folder) throws IOException;

    void delete(String key) throws IOException;

    default void expect(String folder, long bytes) throws IOException {}
}
