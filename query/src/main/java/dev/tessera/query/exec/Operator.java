package dev.tessera.query.exec;

import dev.tessera.core.source.KeyFilter;
import org.jspecify.annotations.Nullable;

/**
 * What runs a {@link PlanNode}. Only the query's own thread calls it. That thread does the work that needs all of an input,
 * such as sorting; the rest is left in {@link Morsels}, which several threads may read.
 */
public interface Operator extends AutoCloseable {
    /** The next rows; null after the last. Those given before must have been read to their end. */
    @Nullable
    Morsels next();

    /**
     * Tells that rows which fail a filter, or are NULL in its column, do not matter to the reader, so that they need not be
     * read. It comes before the first {@link #next}. An operator passes it to an input only if no other row changes by that,
     * which rules out a limit and a window. It also stops above hidden rows, which the counts of a scan would give away.
     */
    default void restrict(int column, KeyFilter filter) {}

    /** Gives up what this and its inputs hold, whether or not all rows were read. May be called again. */
    @Override
    void close();
}
