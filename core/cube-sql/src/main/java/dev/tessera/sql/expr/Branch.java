package dev.tessera.sql.expr;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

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

    /** A {@linkplain Evaluator#evaluateNarrow narrow} value for every row, of which those of rows that are not needed mean nothing. At least one must be needed. */
    Vector evaluate(ColumnBatch batch, IntPredicate needed) {
        if (!hasFailed) {
            try {
                return operand.evaluateNarrow(batch);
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
        return operand.evaluateNarrow(batch.select(rows, count)).select(places, places.length);
    }

    /** Of some rows, or of all, those for which the operand is TRUE. Only the columns that it reads are copied. */
    int[] matches(ColumnBatch batch, int @Nullable [] rows, int[] columns) {
        if (rows == null) {
            return operand.matches(batch);
        }
        int[] refined = operand.refine(batch, rows);
        if (refined != null) {
            return refined;
        }
        Vector[] selected = new Vector[batch.columns().size()];
        Arrays.fill(selected, new DictionaryVector(LongVector.of(DataType.INT, 0), new int[rows.length], rows.length));
        for (int column : columns) {
            selected[column] = batch.column(column).select(rows, rows.length);
        }
        int[] kept = operand.matches(new ColumnBatch(List.of(selected), rows.length));
        return Rows.select(rows, kept, kept.length);
    }
}
