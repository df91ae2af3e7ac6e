package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import org.jspecify.annotations.Nullable;

/** A compiled expression. It remembers work between batches, so it belongs to one thread. */
@FunctionalInterface
public interface Evaluator {
    /** The value for each row, with or without a dictionary. */
    Vector evaluate(ColumnBatch batch);

    /** As {@link #evaluate}, but the unscaled values of a wide decimal may come as longs, where they fit. */
    default Vector evaluateNarrow(ColumnBatch batch) {
        return evaluate(batch);
    }

    /**
     * Of some ascending rows, those for which a predicate is TRUE, if that can be told without copying them; otherwise null.
     *
     * @param rows null for all; not changed
     */
    default int @Nullable [] refine(ColumnBatch batch, int @Nullable [] rows) {
        return null;
    }

    /** The rows, ascending, for which a predicate is TRUE. */
    default int[] matches(ColumnBatch batch) {
        int[] refined = refine(batch, null);
        return refined != null ? refined : Vectors.trueRows(evaluate(batch), null);
    }
}
