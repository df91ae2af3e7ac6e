package dev.tessera.ingest.format;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.ingest.files.FileStore;
import java.io.IOException;
import java.io.InputStream;

/** The bytes from {@code start} up to {@code end} of a file of some length. */
public record FileSlice(FileStore store, String path, long length, long start, long end, Reuse reuse) {
    public FileSlice(FileStore store, String path, long length, long start, long end) {
        this(store, path, length, start, end, Reuse.NONE);
    }

    public FileSlice whole() {
        return new FileSlice(store, path, length, 0, length, reuse);
    }

    /** The offset that decides which slice a row group or stripe belongs to. */
    public long middle(long offset, long bytes) {
        return Math.min(offset + bytes / 2, length - 1);
    }

    public InputStream open(long offset) throws IOException {
        return store.open(path, offset);
    }

    /** Whether a row group or stripe belongs to this slice: it does if its middle is in it. */
    public boolean owns(long offset, long bytes) {
        long middle = middle(offset, bytes);
        return middle >= start && middle < end;
    }

    public TesseraException invalid(String problem) {
        return new TesseraException(ErrorCode.INVALID_DATA, path + ": " + problem);
    }
}
