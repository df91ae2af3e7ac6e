package dev.tessera.sql.expr;

import dev.tessera.core.column.DataType;
import java.util.Optional;

/** The rules for mixing types. */
public final class Types {
    private static final int INT_DIGITS = 10;
    private static final int BIGINT_DIGITS = 19;

    private Types() {}

    /** The type that holds values of both, if they are alike: equal, both numbers or both times. */
    public static Optional<DataType> common(DataType first, DataType second) {
        if (first.equals(second)) {
            return Optional.of(first);
        }
        if (first.temporal() && second.temporal()) {
            return Optional.of(DataType.TIMESTAMP);
        }
        if (!first.numeric() || !second.numeric()) {
            return Optional.empty();
        }
        if (!exact(first) || !exact(second)) {
            return Optional.of(DataType.DOUBLE);
        }
        return Optional.of(first.integral() && second.integral() ? DataType.BIGINT : widest(first, second, 0));
    }

    /** The decimal type that holds every value of an exact type. */
    public static DataType asDecimal(DataType type) {
        return widest(type, type, 0);
    }

    static boolean exact(DataType type) {
        return type.integral() || type.kind() == DataType.Kind.DECIMAL;
    }

    /** Whether a cast keeps every value as it is. */
    static boolean widens(DataType from, DataType to) {
        if (from.temporal()) {
            return to.kind() == DataType.Kind.TIMESTAMP;
        }
        if (to.kind() == DataType.Kind.DECIMAL) {
            return exact(from) && to.scale() >= from.scale() && wholeDigits(to) >= wholeDigits(from);
        }
        return from.integral() && to.kind() == DataType.Kind.BIGINT;
    }

    /** Whether equal values of the two types have equal physical values. */
    static boolean sameForm(DataType first, DataType second) {
        return first.equals(second)
                || (exact(first)
                        && exact(second)
                        && first.scale() == second.scale()
                        && first.storedAsBytes() == second.storedAsBytes());
    }

    static DataType ofArithmetic(String operator, DataType first, DataType second) {
        if (first.integral() && second.integral()) {
            return DataType.BIGINT;
        }
        if (!exact(first) || !exact(second) || operator.equals(Op.DIVIDE)) {
            return DataType.DOUBLE;
        }
        if (!operator.equals(Op.MULTIPLY)) {
            return widest(first, second, operator.equals(Op.MODULO) ? 0 : 1);
        }
        int scale = first.scale() + second.scale();
        if (scale > DataType.MAX_PRECISION) {
            throw Exprs.invalid("The product of " + first + " and " + second
                    + " has more than 38 digits after the point. Cast one of them to fewer, or to double.");
        }
        return decimal(wholeDigits(first) + wholeDigits(second), scale);
    }

    private static DataType widest(DataType first, DataType second, int spareDigits) {
        return decimal(
                Math.max(wholeDigits(first), wholeDigits(second)) + spareDigits,
                Math.max(first.scale(), second.scale()));
    }

    private static DataType decimal(int wholeDigits, int scale) {
        return DataType.decimal(Math.min(DataType.MAX_PRECISION, wholeDigits + scale), scale);
    }

    private static int wholeDigits(DataType type) {
        if (type.integral()) {
            return type.kind() == DataType.Kind.INT ? INT_DIGITS : BIGINT_DIGITS;
        }
        return type.precision() - type.scale();
    }
}
