package dev.tessera.sql.expr;

import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The five arithmetic operators. Exact numbers run on longs; only a batch that needs more goes through BigDecimal. */
final class ArithmeticKernel implements Evaluator {
    private final String operator;
    private final DataType type;
    private final int leftScale;
    private final int rightScale;
    private final Evaluator left;
    private final Evaluator right;

    ArithmeticKernel(Expr.Call call, Evaluator left, Evaluator right) {
        this.operator = call.function();
        this.type = call.type();
        this.leftScale = call.arguments().get(0).type().scale();
        this.rightScale = call.arguments().get(1).type().scale();
        this.left = left;
        this.right = right;
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        Vector first = left.evaluate(batch).flatten();
        Vector second = right.evaluate(batch).flatten();
        int size = batch.size();
        boolean[] nulls = Vectors.either(Vectors.nulls(first), Vectors.nulls(second), size);
        if (type.kind() == DataType.Kind.DOUBLE) {
            return Vectors.of(
                    type,
                    doubles(Vectors.longs(first).values(), Vectors.longs(second).values(), nulls, size),
                    nulls);
        }
        try {
            return Vectors.of(type, longs(aligned(first, leftScale), aligned(second, rightScale), nulls, size), nulls);
        } catch (ArithmeticException beyond64Bits) {
            return Vectors.boxed(
                    type, size, nulls, row -> exact(Vectors.decimal(first, row), Vectors.decimal(second, row)));
        }
    }

    private long[] aligned(Vector operand, int scale) {
        LongVector unscaled = Vectors.unscaled(operand);
        boolean asItIs = operator.equals(Op.MULTIPLY) || scale == type.scale();
        return asItIs ? unscaled.values() : Vectors.scaledUp(unscaled, type.scale() - scale);
    }

    private long[] longs(long[] first, long[] second, boolean @Nullable [] nulls, int size) {
        long[] results = new long[size];
        switch (operator) {
            case Op.ADD -> {
                for (int row = 0; row < size; row++) {
                    results[row] = Math.addExact(first[row], second[row]);
                }
            }
            case Op.SUBTRACT -> {
                for (int row = 0; row < size; row++) {
                    results[row] = Math.subtractExact(first[row], second[row]);
                }
            }
            case Op.MULTIPLY -> {
                for (int row = 0; row < size; row++) {
                    results[row] = Math.multiplyExact(first[row], second[row]);
                }
            }
            default -> {
                boolean quotient = operator.equals(Op.DIVIDE);
                for (int row = 0; row < size; row++) {
                    long divisor = nulls != null && nulls[row] ? 1 : second[row];
                    if (quotient) {
                        results[row] = divisor == -1 ? Math.negateExact(first[row]) : first[row] / divisor;
                    } else {
                        results[row] = first[row] % divisor;
                    }
                }
            }
        }
        return results;
    }

    private long[] doubles(long[] first, long[] second, boolean @Nullable [] nulls, int size) {
        char symbol = operator.charAt(0);
        boolean divides = symbol == '/' || symbol == '%';
        long[] results = new long[size];
        for (int row = 0; row < size; row++) {
            double a = Values.decodeDouble(first[row]);
            double b = Values.decodeDouble(second[row]);
            if (divides && b == 0 && (nulls == null || !nulls[row])) {
                throw divisionByZero();
            }
            results[row] = Values.encodeDouble(
                    switch (symbol) {
                        case '+' -> a + b;
                        case '-' -> a - b;
                        case '*' -> a * b;
                        case '/' -> a / b;
                        default -> a % b;
                    });
        }
        return results;
    }

    private BigDecimal exact(BigDecimal first, BigDecimal second) {
        return switch (operator) {
            case Op.ADD -> first.add(second);
            case Op.SUBTRACT -> first.subtract(second);
            case Op.MULTIPLY -> first.multiply(second);
            default -> {
                if (second.signum() == 0) {
                    throw divisionByZero();
                }
                yield operator.equals(Op.DIVIDE) ? first.divideToIntegralValue(second) : first.remainder(second);
            }
        };
    }

    private static TesseraException divisionByZero() {
        return new TesseraException(
                SpecificCode.DIVISION_BY_ZERO,
                "Division by zero. Divide by NULLIF(divisor, 0) to get NULL in its place.");
    }
}
