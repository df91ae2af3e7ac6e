package dev.tessera.query.exec;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that all running queries hold together, and the disk that they spill to. Safe for many threads. */
public final class SharedMemory {
    private final long maxBytes;
    private final AtomicLong heldBytes = new AtomicLong();

    private final AtomicLong diskBytes = new AtomicLong();

    public SharedMemory(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Counts the bytes in any case, and tells whether they fit. */
    boolean take(long bytes) {
        return heldBytes.addAndGet(bytes) <= maxBytes || bytes <= 0;
    }

    long freeBytes() {
        return maxBytes - heldBytes.get();
    }

    /** Returns the bytes on disk after the change. */
    long addToDisk(long bytes) {
        return diskBytes.addAndGet(bytes);
    }

    void giveBack(long bytes) {
        heldBytes.addAndGet(-bytes);
    }
}
