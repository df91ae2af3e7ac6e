package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import java.util.Arrays;

/** A compiled expression. It remembers work between batches, so it belongs to one thread. */
@FunctionalInterface
public interface Evaluator {
    /** The value for each row, with or without a dictionary. */
    Vector evaluate(ColumnBatch batch);

    /** The rows, ascending, for which a predicate is TRUE. */
    default int[] matches(ColumnBatch batch) {
        long[] truth = Vectors.longs(evaluate(batch)).values();
        int[] rows = new int[batch.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            rows[count] = row;
            count += (int) truth[row];
        }
        return count == rows.length ? rows : Arrays.copyOf(rows, count);
    }
}
