package dev.tessera.sql.expr;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/** Comparisons, IN, NOT and IS NULL, all on physical values. */
final class PredicateKernels {
    private static final int WHEN_LESS = 1;
    private static final int WHEN_EQUAL = 2;
    private static final int WHEN_GREATER = 4;

    private PredicateKernels() {}

    static Evaluator not(Evaluator operand) {
        return batch -> {
            LongVector input = Vectors.longs(operand.evaluate(batch));
            long[] truth = new long[batch.size()];
            for (int row = 0; row < truth.length; row++) {
                truth[row] = input.values()[row] ^ 1;
            }
            return Vectors.of(DataType.BOOLEAN, truth, input.nulls());
        };
    }

    static Evaluator isNull(Evaluator operand) {
        return batch -> {
            boolean[] nulls = Vectors.nulls(operand.evaluate(batch));
            long[] truth = new long[batch.size()];
            for (int row = 0; nulls != null && row < truth.length; row++) {
                truth[row] = nulls[row] ? 1 : 0;
            }
            return LongVector.of(DataType.BOOLEAN, truth);
        };
    }

    static Evaluator compare(String operator, Evaluator left, Evaluator right) {
        int accepted = (operator.contains("<") ? WHEN_LESS : 0)
                | (operator.contains("=") ? WHEN_EQUAL : 0)
                | (operator.contains(">") ? WHEN_GREATER : 0);
        return batch -> {
            Vector first = left.evaluate(batch);
            Vector second = right.evaluate(batch);
            long[] truth = new long[batch.size()];
            if (first.type().storedAsBytes()) {
                compareBytes(first, second, accepted, truth);
            } else {
                compareLongs(
                        Vectors.longs(first).values(), Vectors.longs(second).values(), accepted, truth);
            }
            return Vectors.of(
                    DataType.BOOLEAN, truth, Vectors.either(Vectors.nulls(first), Vectors.nulls(second), truth.length));
        };
    }

    static Evaluator in(Evaluator operand, Vector members) {
        if (members instanceof LongVector numbers) {
            LongSet set = new LongOpenHashSet(numbers.values(), 0, numbers.size());
            return batch -> {
                LongVector input = Vectors.longs(operand.evaluate(batch));
                long[] truth = new long[batch.size()];
                for (int row = 0; row < truth.length; row++) {
                    truth[row] = set.contains(input.values()[row]) ? 1 : 0;
                }
                return Vectors.of(DataType.BOOLEAN, truth, input.nulls());
            };
        }
        Set<ByteBuffer> set = new HashSet<>();
        for (int member = 0; member < members.size(); member++) {
            set.add(bytesOf((BytesVector) members, member));
        }
        return batch -> {
            BytesVector input = (BytesVector) operand.evaluate(batch).flatten();
            ByteBuffer window = ByteBuffer.wrap(input.bytes());
            long[] truth = new long[batch.size()];
            for (int row = 0; row < truth.length; row++) {
                window.limit(input.offsets()[row + 1]).position(input.offsets()[row]);
                truth[row] = set.contains(window) ? 1 : 0;
            }
            return Vectors.of(DataType.BOOLEAN, truth, input.nulls());
        };
    }

    private static ByteBuffer bytesOf(BytesVector vector, int row) {
        return ByteBuffer.wrap(vector.bytes(), vector.offsets()[row], vector.length(row));
    }

    private static void compareLongs(long[] first, long[] second, int accepted, long[] truth) {
        for (int row = 0; row < truth.length; row++) {
            int outcome = (first[row] >= second[row] ? 1 : 0) + (first[row] > second[row] ? 1 : 0);
            truth[row] = (accepted >> outcome) & 1;
        }
    }

    private static void compareBytes(Vector first, Vector second, int accepted, long[] truth) {
        BytesVector firstEntries = entries(first);
        BytesVector secondEntries = entries(second);
        for (int row = 0; row < truth.length; row++) {
            int order = firstEntries.compare(entry(first, row), secondEntries, entry(second, row));
            truth[row] = (accepted >> (Integer.signum(order) + 1)) & 1;
        }
    }

    private static BytesVector entries(Vector vector) {
        return (BytesVector) (vector instanceof DictionaryVector encoded ? encoded.dictionary() : vector);
    }

    private static int entry(Vector vector, int row) {
        return vector instanceof DictionaryVector encoded ? encoded.ids()[row] : row;
    }
}
