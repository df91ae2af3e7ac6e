package dev.tessera.core.source;

import java.io.Serializable;

/** A piece of a source that one thread reads. It is a value, and can be read in another process. */
public interface SourceSplit extends Serializable {
    /** How much reading it takes at most. */
    long bytes();

    /** How many rows it has before any filter; a guess if the source does not say. */
    long rows();
}
