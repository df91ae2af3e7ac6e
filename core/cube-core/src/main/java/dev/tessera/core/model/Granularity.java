package dev.tessera.core.model;

import dev.tessera.core.column.Values;
import java.time.LocalDate;
import java.util.Locale;

/** A unit of wall-clock time, finest first. */
public enum Granularity {
    MINUTE(60 * Values.MICROS_PER_SECOND),
    HOUR(3600 * Values.MICROS_PER_SECOND),
    DAY(Values.MICROS_PER_DAY),
    MONTH(31 * Values.MICROS_PER_DAY);

    private final long longestMicros;

    Granularity(long longestMicros) {
        this.longestMicros = longestMicros;
    }

    public long floor(long micros) {
        if (this == MONTH) {
            LocalDate day = LocalDate.ofEpochDay(Math.floorDiv(micros, Values.MICROS_PER_DAY));
            return day.withDayOfMonth(1).toEpochDay() * Values.MICROS_PER_DAY;
        }
        return micros - Math.floorMod(micros, longestMicros);
    }

    public TimeRange rangeOf(long micros) {
        long start = floor(micros);
        return new TimeRange(start, floor(start + longestMicros));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
