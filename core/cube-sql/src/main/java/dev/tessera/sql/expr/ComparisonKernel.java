package dev.tessera.sql.expr;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The six comparisons, on physical values. Those of longs have no branch that depends on a value. */
final class ComparisonKernel implements Evaluator {
    private final long whenLess;
    private final long whenEqual;
    private final long whenGreater;
    private final Evaluator left;
    private final Evaluator right;
    private final boolean bare;

    ComparisonKernel(Expr.Call call, Evaluator left, Evaluator right) {
        this.whenLess = call.function().contains("<") ? 1 : 0;
        this.whenEqual = call.function().contains("=") ? 1 : 0;
        this.whenGreater = call.function().contains(">") ? 1 : 0;
        this.left = left;
        this.right = right;
        this.bare = !(call.arguments().get(0) instanceof Expr.Call
                || call.arguments().get(1) instanceof Expr.Call);
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        Vector first = left.evaluateNarrow(batch);
        Vector second = right.evaluateNarrow(batch);
        long[] truth = new long[batch.size()];
        if (inBytes(first) || inBytes(second)) {
            compareBytes(Vectors.widened(first), Vectors.widened(second), truth);
        } else {
            long[] these = Vectors.longs(first).values();
            long[] those = Vectors.longs(second).values();
            for (int row = 0; row < truth.length; row++) {
                truth[row] = holds(these[row], those[row]);
            }
        }
        return Vectors.of(
                DataType.BOOLEAN, truth, Vectors.either(Vectors.nulls(first), Vectors.nulls(second), truth.length));
    }

    @Override
    public int @Nullable [] refine(ColumnBatch batch, int @Nullable [] rows) {
        if (!bare
                || !(left.evaluateNarrow(batch) instanceof LongVector first)
                || !(right.evaluateNarrow(batch) instanceof LongVector second)
                || first.nulls() != null
                || second.nulls() != null) {
            return null;
        }
        long[] these = first.values();
        long[] those = second.values();
        int[] kept = new int[rows == null ? batch.size() : rows.length];
        int count = 0;
        for (int index = 0; index < kept.length; index++) {
            int row = rows == null ? index : rows[index];
            kept[count] = row;
            count += (int) holds(these[row], those[row]);
        }
        return count == kept.length ? kept : Arrays.copyOf(kept, count);
    }

    /** 1 or 0. */
    private long holds(long first, long second) {
        long difference = first - second;
        // The sign of the difference, corrected where it overflowed.
        long less = (difference ^ ((first ^ second) & (difference ^ first))) >>> 63;
        long differs = (difference | -difference) >>> 63;
        return whenEqual ^ (differs & (whenEqual ^ whenGreater)) ^ (less & (whenLess ^ whenGreater));
    }

    private void compareBytes(Vector first, Vector second, long[] truth) {
        BytesVector firstEntries = (BytesVector) entries(first);
        BytesVector secondEntries = (BytesVector) entries(second);
        for (int row = 0; row < truth.length; row++) {
            truth[row] = holds(firstEntries.compare(entry(first, row), secondEntries, entry(second, row)), 0);
        }
    }

    private static boolean inBytes(Vector vector) {
        return entries(vector) instanceof BytesVector;
    }

    private static Vector entries(Vector vector) {
        return vector instanceof DictionaryVector encoded ? encoded.dictionary() : vector;
    }

    private static int entry(Vector vector, int row) {
        return vector instanceof DictionaryVector encoded ? encoded.ids()[row] : row;
    }
}
