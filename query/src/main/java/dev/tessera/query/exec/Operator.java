package dev.tessera.query.exec;

import org.jspecify.annotations.Nullable;

/**
 * What runs a {@link PlanNode}. Only the query's own thread calls it. That thread does the work that needs all of an input,
 * such as sorting; the rest is left in {@link Morsels}, which several threads may read.
 */
public interface Operator extends AutoCloseable {
    /** The next rows; null after the last. Those given before must have been read to their end. */
    @Nullable
    Morsels next();

    /** Gives up what this and its inputs hold, whether or not all rows were read. May be called again. */
    @Override
    void close();
}
