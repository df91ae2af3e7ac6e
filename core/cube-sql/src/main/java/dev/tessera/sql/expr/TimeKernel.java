package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.function.TimeField;
import java.util.Arrays;

/** DATE_TRUNC and EXTRACT. */
final class TimeKernel implements Evaluator {
    private static final int MIN_ROWS_TO_REMEMBER = 1024;
    private static final int REMEMBERED_STEPS = 4096;

    /** The starts of some steps, each followed by its result. */
    private long[] known = {};

    private final TimeField field;
    private final boolean truncates;
    private final boolean ofDates;
    private final DataType type;
    private final Evaluator operand;

    TimeKernel(Expr.Call call, Evaluator operand) {
        this.field = TimeExprs.fieldOf(call.arguments().get(0));
        this.truncates = call.function().equals(Op.DATE_TRUNC);
        this.ofDates = call.arguments().get(1).type().kind() == DataType.Kind.DATE;
        this.type = call.type();
        this.operand = operand;
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        LongVector input = Vectors.longs(operand.evaluate(batch));
        long[] values = input.values();
        long[] results = new long[batch.size()];
        long step = ofDates ? 1 : field.stepMicros();
        // Neighbouring rows mostly share their step, and then they share the result too.
        long stepStart = 0;
        long result = apply(0);
        for (int row = 0; row < results.length; row++) {
            long value = values[row];
            if (value < stepStart || value >= stepStart + step) {
                stepStart = value - Math.floorMod(value, step);
                result = results.length < MIN_ROWS_TO_REMEMBER ? apply(stepStart) : remembered(stepStart, step);
            }
            results[row] = result;
        }
        return Vectors.of(type, results, input.nulls());
    }

    /** Days in no order still come from a few years. */
    private long remembered(long start, long step) {
        if (known.length == 0) {
            known = new long[2 * REMEMBERED_STEPS];
            long ofZero = apply(0);
            Arrays.setAll(known, index -> index % 2 == 0 ? 0 : ofZero);
        }
        int slot = 2 * ((int) (step == 1 ? start : start / step) & (REMEMBERED_STEPS - 1));
        if (known[slot] != start) {
            known[slot + 1] = apply(start);
            known[slot] = start;
        }
        return known[slot + 1];
    }

    private long apply(long value) {
        long micros = ofDates ? value * Values.MICROS_PER_DAY : value;
        if (!truncates) {
            return field.extract(micros);
        }
        return ofDates ? field.truncate(micros) / Values.MICROS_PER_DAY : field.truncate(micros);
    }
}
