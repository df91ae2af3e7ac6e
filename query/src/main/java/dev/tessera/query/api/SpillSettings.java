package dev.tessera.query.api;

import java.nio.file.Path;

/**
 * Where queries put the rows that do not fit in memory.
 *
 * @param maxBytes for all running queries together
 */
public record SpillSettings(Path folder, long maxBytes) {
    public static final long DEFAULT_BYTES = 50L << 30;

    public static SpillSettings defaults() {
        return new SpillSettings(Path.of(System.getProperty("java.io.tmpdir")), DEFAULT_BYTES);
    }
}
