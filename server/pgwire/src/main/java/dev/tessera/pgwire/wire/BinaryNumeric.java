package dev.tessera.pgwire.wire;

import dev.tessera.core.column.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * PostgreSQL's binary numeric: four shorts (the number of digits, the power of the first, the sign, the decimal places)
 * and then the digits, in base 10,000, with no zeros at either end.
 */
final class BinaryNumeric {
    private static final int NEGATIVE = 0x4000;
    private static final int BASE = 10_000;
    private static final int PLACES = 4;
    private static final int MAX_DIGITS = 250;

    private final int[] digits = new int[DataType.MAX_PRECISION / PLACES + 3];

    /** Replaces the number that was written as text, from {@code start} on. */
    void convert(Output out, int start, int scale) {
        boolean negative = out.byteAt(start) == '-';
        int first = negative ? start + 1 : start;
        int wholePlaces = out.size() - first - (scale > 0 ? scale + 1 : 0);
        int wholeDigits = (wholePlaces + PLACES - 1) / PLACES;
        int end = wholeDigits + (scale + PLACES - 1) / PLACES;
        Arrays.fill(digits, 0);
        int at = first;
        for (int place = wholeDigits * PLACES - wholePlaces; place < end * PLACES; place++, at++) {
            at += at == first + wholePlaces ? 1 : 0;
            digits[place / PLACES] = digits[place / PLACES] * 10 + (at < out.size() ? out.byteAt(at) - '0' : 0);
        }
        while (end > 0 && digits[end - 1] == 0) {
            end--;
        }
        int from = 0;
        while (from < end && digits[from] == 0) {
            from++;
        }
        out.truncate(start);
        out.int16(end - from);
        out.int16(end == 0 ? 0 : wholeDigits - 1 - from);
        out.int16(negative ? NEGATIVE : 0);
        out.int16(scale);
        for (int digit = from; digit < end; digit++) {
            out.int16(digits[digit]);
        }
    }

    static BigDecimal read(ByteBuffer bytes) {
        int count = bytes.getChar();
        int weight = bytes.getShort();
        int sign = bytes.getChar();
        int scale = bytes.getChar();
        if ((sign != 0 && sign != NEGATIVE)
                || Math.max(Math.max(count, Math.abs(weight)), scale / PLACES) > MAX_DIGITS) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
                    "A numeric parameter must be finite, with at most 1,000 digits");
        }
        BigInteger unscaled = BigInteger.ZERO;
        for (int digit = 0; digit < count; digit++) {
            unscaled = unscaled.multiply(BigInteger.valueOf(BASE)).add(BigInteger.valueOf(bytes.getChar()));
        }
        return new BigDecimal(sign == NEGATIVE ? unscaled.negate() : unscaled, (count - 1 - weight) * PLACES)
                .setScale(scale, RoundingMode.HALF_UP);
    }
}
