package dev.tessera.ingest.scan;

import dev.tessera.core.source.SourceSplit;
import dev.tessera.ingest.split.Split;

/** Some row groups or stripes of a file, or a piece of a text file, whose rows are then a guess. */
record FileSplit(Split split, long bytes, long rows, boolean counted) implements SourceSplit {
    /** Together with the next one of the same file. */
    FileSplit and(FileSplit next) {
        return new FileSplit(
                new Split(split.file(), split.start(), next.split.end()),
                bytes + next.bytes,
                rows + next.rows,
                counted);
    }
}
