package dev.tessera.ingest.draft;

import dev.tessera.core.column.DataType;

/** The digits that a column's numbers have, spelled as {@code -1234.5e6}. */
final class Digits {
    /** More places than this are the noise of binary fractions, and not amounts. */
    private static final int MAX_EXACT_PLACES = 8;

    /** Left free for larger values than those seen. */
    private static final int SPARE_DIGITS = 3;

    private static final int MAX_LENGTH = 60;

    final Fit fit = new Fit();
    private int whole;
    private int places;
    private boolean placesVary;
    private boolean leadingZero;
    private boolean power;
    private boolean signedPower;

    /** False, and nothing is noted, if it is not a number. */
    boolean add(byte[] text, int from, int to) {
        int start = skipSign(text, from, to);
        int point = skipDigits(text, start, to);
        int end = point < to && text[point] == '.' ? skipDigits(text, point + 1, to) : point;
        int fraction = Math.max(0, end - point - 1);
        if ((point == start && fraction == 0) || to - from > MAX_LENGTH) {
            return false;
        } else if (end < to) {
            int exponent = skipSign(text, end + 1, to);
            if ((text[end] != 'e' && text[end] != 'E')
                    || exponent == to
                    || to - exponent > 2
                    || skipDigits(text, exponent, to) < to) {
                return false;
            }
            power = true;
            signedPower |= exponent > end + 1;
        }
        leadingZero |= point - start > 1 && text[start] == '0';
        placesVary |= fit.hits() > 0 && fraction != places;
        whole = Math.max(whole, point - start);
        places = Math.max(places, fraction);
        fit.hit();
        return true;
    }

    /** Such as 007 and 0E8, which lose something as numbers. */
    boolean looksLikeCodes() {
        return leadingZero || (places == 0 && !signedPower && (power || whole > DataType.MAX_LONG_PRECISION));
    }

    int wholeDigits() {
        return whole;
    }

    /** Unless every value was seen, there is room for more places where their number varies. */
    DataType type(boolean allSeen) {
        int scale = placesVary && !allSeen ? places + 2 : places;
        if (power || places > MAX_EXACT_PLACES || whole + scale + SPARE_DIGITS > DataType.MAX_PRECISION) {
            return DataType.DOUBLE;
        } else if (places == 0) {
            return DataType.BIGINT;
        }
        boolean narrow = whole + scale + SPARE_DIGITS <= DataType.MAX_LONG_PRECISION;
        return DataType.decimal(narrow ? DataType.MAX_LONG_PRECISION : DataType.MAX_PRECISION, scale);
    }

    private static int skipSign(byte[] text, int at, int to) {
        return at < to && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
    }

    private static int skipDigits(byte[] text, int from, int to) {
        int at = from;
        while (at < to && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }
}
