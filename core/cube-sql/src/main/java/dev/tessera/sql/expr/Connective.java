package dev.tessera.sql.expr;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * AND and OR. Canonical trees reorder their operands, so {@code b <> 0} guards {@code a / b > 1} from either side: an
 * operand that fails is tried again once the others have decided more rows.
 */
final class Connective implements Evaluator {
    private final boolean conjunction;
    private final List<Branch> operands;

    Connective(boolean conjunction, List<Evaluator> operands) {
        this.conjunction = conjunction;
        this.operands = operands.stream().map(Branch::new).collect(Collectors.toCollection(ArrayList::new));
    }

    /** The predicate for a place where NULL counts as FALSE, so that a NULL guards the other operands of an AND too. */
    static Evaluator asFilter(Evaluator predicate) {
        if (predicate instanceof Connective connective && connective.conjunction) {
            return batch -> connective.combine(batch, true);
        }
        return predicate;
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        return combine(batch, false);
    }

    @Override
    public int[] matches(ColumnBatch batch) {
        return conjunction ? asFilter(this).matches(batch) : Evaluator.super.matches(batch);
    }

    private Vector combine(ColumnBatch batch, boolean nullIsFalse) {
        Verdicts verdicts = new Verdicts(batch.size(), conjunction ? 0 : 1, nullIsFalse);
        Deque<Branch> pending = new ArrayDeque<>(operands);
        int failuresInARow = 0;
        while (!pending.isEmpty() && verdicts.open > 0) {
            Branch operand = pending.remove();
            try {
                verdicts.add(Vectors.longs(operand.evaluate(batch, verdicts::isOpen)));
                failuresInARow = 0;
            } catch (TesseraException e) {
                // It stays last for later calls too, or each level of nesting would double the attempts.
                operands.remove(operand);
                operands.add(operand);
                pending.add(operand);
                if (++failuresInARow == pending.size()) {
                    throw e;
                }
            }
        }
        return verdicts.result();
    }

    /** Which rows have met the value that decides the connective, and which have met NULL. */
    private static final class Verdicts {
        private final long[] undecided;
        private final long decisive;
        private final boolean nullIsFalse;
        private boolean @Nullable [] unknown;
        private long open;

        Verdicts(int size, long decisive, boolean nullIsFalse) {
            this.undecided = new long[size];
            this.decisive = decisive;
            this.nullIsFalse = nullIsFalse;
            this.open = size;
            Arrays.fill(undecided, 1);
        }

        boolean isOpen(int row) {
            return undecided[row] != 0;
        }

        void add(LongVector operand) {
            long[] values = operand.values();
            boolean[] nulls = nullIsFalse ? null : operand.nulls();
            long left = 0;
            for (int row = 0; row < undecided.length; row++) {
                undecided[row] &= nulls != null && nulls[row] ? 1 : values[row] ^ decisive;
                left += undecided[row];
            }
            open = left;
            unknown = Vectors.either(unknown, nulls, undecided.length);
        }

        Vector result() {
            int size = undecided.length;
            boolean[] nulls = null;
            if (unknown != null) {
                nulls = new boolean[size];
                for (int row = 0; row < size; row++) {
                    nulls[row] = unknown[row] && isOpen(row);
                }
            }
            for (int row = 0; row < size; row++) {
                undecided[row] ^= decisive;
            }
            return Vectors.of(DataType.BOOLEAN, undecided, nulls);
        }
    }
}
