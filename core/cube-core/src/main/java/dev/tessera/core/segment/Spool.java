package dev.tessera.core.segment;

import java.nio.ByteBuffer;

/** Bytes that several threads append to, and can read back at once. */
public interface Spool extends Blob {
    /** Appends the buffer's remaining bytes and returns where they start. */
    long append(ByteBuffer bytes);
}
