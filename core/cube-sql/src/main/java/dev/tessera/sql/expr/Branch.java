package dev.tessera.sql.expr;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import java.util.function.IntPredicate;

/**
 * An operand that only some rows need, and that must not fail for the others. It runs on whole batches, which saves
 * copying, until that fails once.
 */
final class Branch {
    private final Evaluator operand;
    private boolean hasFailed;

    Branch(Evaluator operand) {
        this.operand = operand;
    }

    /** A value for every row, of which those of rows that are not needed mean nothing. At least one must be needed. */
    Vector evaluate(ColumnBatch batch, IntPredicate needed) {
        if (!hasFailed) {
            try {
                return operand.evaluate(batch);
            } catch (TesseraException e) {
                // If a needed row is the cause, it fails again below.
                hasFailed = true;
            }
        }
        int[] rows = new int[batch.size()];
        int[] places = new int[batch.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            if (needed.test(row)) {
                places[row] = count;
                rows[count++] = row;
            }
        }
        return operand.evaluate(batch.select(rows, count)).select(places, places.length);
    }
}
