package dev.tessera.ingest.format;

import dev.tessera.ingest.convert.Bounds;
import java.util.Map;

/** Says by their bounds which rows need not be read. */
public interface Pruning {
    /** Whether the bounds of a column can rule anything out. */
    boolean tests(String column);

    /** False only if no such row is wanted. The bounds are by column; nothing is known of one that is left out. */
    boolean mayMatch(Map<String, Bounds> bounds);
}
