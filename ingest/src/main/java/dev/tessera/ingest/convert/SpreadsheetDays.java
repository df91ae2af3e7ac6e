package dev.tessera.ingest.convert;

import dev.tessera.core.column.Values;
import dev.tessera.core.model.Table;
import java.time.LocalDate;

/** The number that a spreadsheet keeps for a time: days since 1899-12-30, with the time of day as the fraction. */
final class SpreadsheetDays implements Times {
    private static final long DAY_ZERO = LocalDate.of(1899, 12, 30).toEpochDay() * Values.MICROS_PER_DAY;
    private static final long SECONDS_PER_DAY = Values.MICROS_PER_DAY / Values.MICROS_PER_SECOND;

    /** Excel counts a 29 February 1900, so spreadsheets disagree on the days before March. */
    private static final int FIRST_DAY = 61;

    private static final int END_DAY = 2_958_466;

    private final WrittenNumbers withComma = WrittenNumbers.of(Table.Mapping.DECIMAL_COMMA);

    /** To the nearest second, since a fraction cannot spell most times: 10:00 is saved as .41666667 or .41666666. */
    @Override
    public long parse(byte[] bytes, int from, int to) {
        double days = days(bytes, from, to);
        if (!(days >= FIRST_DAY && days < END_DAY)) {
            throw new BadValue("it is not a day from March 1900 to 9999");
        }
        return DAY_ZERO + Math.round(days * SECONDS_PER_DAY) * Values.MICROS_PER_SECOND;
    }

    private double days(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (bytes[at] == ',') {
                byte[] plain = withComma.plain(bytes, from, to);
                return Numbers.real(plain, 0, plain.length);
            }
        }
        return Numbers.real(bytes, from, to);
    }
}
