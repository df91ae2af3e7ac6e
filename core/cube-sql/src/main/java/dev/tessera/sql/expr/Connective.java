package dev.tessera.sql.expr;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * AND and OR. Canonical trees reorder their operands, so {@code b <> 0} guards {@code a / b > 1} from either side: an
 * operand that fails is tried again once the others have decided more rows.
 */
final class Connective implements Evaluator {
    private final boolean conjunction;
    private final List<Operand> operands = new ArrayList<>();

    /** With the places of the columns that it reads. */
    private static final class Operand {
        final Branch branch;
        final int[] columns;

        Operand(Evaluator evaluator, int[] columns) {
            this.branch = new Branch(evaluator);
            this.columns = columns;
        }
    }

    Connective(boolean conjunction, List<Evaluator> evaluators, List<int[]> columns) {
        this.conjunction = conjunction;
        evaluators.forEach(evaluator -> operands.add(new Operand(evaluator, columns.get(operands.size()))));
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
    public int @Nullable [] refine(ColumnBatch batch, int @Nullable [] rows) {
        if (!conjunction) {
            return null;
        }
        int[][] left = {rows};
        untilDecided(operand -> {
            int[] kept = operand.branch.matches(batch, left[0], operand.columns);
            left[0] = kept.length == batch.size() ? null : kept;
            return kept.length == 0;
        });
        return left[0] == null ? Rows.range(0, batch.size()) : left[0];
    }

    private Vector combine(ColumnBatch batch, boolean nullIsFalse) {
        Verdicts verdicts = new Verdicts(batch.size(), conjunction ? 0 : 1, nullIsFalse);
        if (batch.size() > 0) {
            untilDecided(operand -> {
                verdicts.add(Vectors.longs(operand.branch.evaluate(batch, verdicts::isOpen)));
                return verdicts.open == 0;
            });
        }
        return verdicts.result();
    }

    /** Applies the operands in turn, until the step says that no row is left open. */
    private void untilDecided(Predicate<Operand> step) {
        Deque<Operand> pending = new ArrayDeque<>(operands);
        int failuresInARow = 0;
        while (!pending.isEmpty()) {
            Operand operand = pending.remove();
            try {
                if (step.test(operand)) {
                    return;
                }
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
