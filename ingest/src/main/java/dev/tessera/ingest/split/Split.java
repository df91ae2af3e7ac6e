package dev.tessera.ingest.split;

import java.io.Serializable;

/** A piece of a file that one task reads. The splits of a file hold each of its rows once. */
public record Split(SourceFile file, long start, long end) implements Serializable {
    public long bytes() {
        return end - start;
    }
}
