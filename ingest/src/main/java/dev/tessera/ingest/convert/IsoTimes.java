package dev.tessera.ingest.convert;

import dev.tessera.core.column.Values;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Reads the times that need no {@code format}: {@code yyyy-MM-dd} or {@code yyyy/MM/dd}, then optionally {@code T} or a
 * space and {@code HH:mm[:ss[.fraction]]}, then optionally {@code Z}, {@code UTC} or an offset. Leading zeros may be
 * left out. It runs for every event, so it works on bytes and allocates nothing. Not thread-safe.
 */
final class IsoTimes implements Times {
    private static final String HINT =
            "give its `format`: a pattern such as dd/MM/yyyy HH:mm, epoch_seconds, epoch_millis or spreadsheet_days";

    private final WallClock clock;
    private byte[] text = {};
    private int at;
    private int end;
    private int lastDate = -1;
    private long lastDateMicros;

    IsoTimes(WallClock clock) {
        this.clock = clock;
    }

    @Override
    public long parse(byte[] bytes, int from, int to) {
        text = bytes;
        at = from;
        end = to;
        long micros = date();
        if (at == end) {
            return micros;
        }
        require(skip('T') || skip(' ') || skip('t'));
        micros += timeOfDay();
        return at == end ? micros : clock.at(micros - offset());
    }

    private long date() {
        int year = number(4, 4);
        char separator = at < end && text[at] == '/' ? '/' : '-';
        require(skip(separator));
        int month = number(1, 2);
        require(skip(separator));
        int day = number(1, 2);
        int date = (year * 100 + month) * 100 + day;
        if (date != lastDate) {
            if (month < 1 || month > 12 || day < 1 || day > Month.of(month).length(Year.isLeap(year))) {
                throw new BadValue("there is no such day");
            }
            lastDateMicros = LocalDate.of(year, month, day).toEpochDay() * Values.MICROS_PER_DAY;
            lastDate = date;
        }
        return lastDateMicros;
    }

    private long timeOfDay() {
        int hour = number(1, 2);
        require(skip(':'));
        int minute = number(2, 2);
        int second = skip(':') ? number(2, 2) : 0;
        if (hour > 23 || minute > 59 || second > 59) {
            throw new BadValue("there is no such time of day");
        }
        long micros = ((hour * 60L + minute) * 60 + second) * Values.MICROS_PER_SECOND;
        if (skip('.') || skip(',')) {
            require(atDigit());
            for (int unit = 100_000; atDigit(); unit /= 10) {
                micros += (long) (text[at++] - '0') * unit;
            }
        }
        return micros;
    }

    private long offset() {
        skip(' ');
        int minutes = 0;
        if (skip('U')) {
            require(skip('T') && skip('C'));
        } else if (!skip('Z') && !skip('z')) {
            boolean behind = skip('-');
            require(behind || skip('+'));
            int hours = number(2, 2);
            minutes = skip(':') || at < end ? number(2, 2) : 0;
            require(hours <= 18 && minutes <= 59);
            minutes = (behind ? -1 : 1) * (hours * 60 + minutes);
        }
        require(at == end);
        return minutes * 60L * Values.MICROS_PER_SECOND;
    }

    private int number(int fewestDigits, int mostDigits) {
        int start = at;
        int value = 0;
        while (at - start < mostDigits && atDigit()) {
            value = value * 10 + text[at++] - '0';
        }
        require(at - start >= fewestDigits);
        return value;
    }

    private boolean atDigit() {
        return at < end && text[at] >= '0' && text[at] <= '9';
    }

    private boolean skip(char expected) {
        boolean found = at < end && text[at] == expected;
        at += found ? 1 : 0;
        return found;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new BadValue(HINT);
        }
    }
}
