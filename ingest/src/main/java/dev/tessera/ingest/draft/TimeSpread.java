package dev.tessera.ingest.draft;

import dev.tessera.core.column.Values;
import dev.tessera.core.model.Granularity;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;

/** Where a column's times lie. */
final class TimeSpread {
    private static final int MAX_DAYS = 20_000;

    private final IntSet days = new IntOpenHashSet();
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;
    private boolean timesOfDay;

    void add(long micros) {
        first = Math.min(first, micros);
        last = Math.max(last, micros);
        timesOfDay |= micros % Values.MICROS_PER_DAY != 0;
        if (days.size() < MAX_DAYS) {
            days.add((int) Math.floorDiv(micros, Values.MICROS_PER_DAY));
        }
    }

    /** Those that have a value. */
    int days() {
        return days.size();
    }

    /** Those that have a value. */
    long months() {
        return days.intStream()
                .mapToLong(day -> Granularity.MONTH.floor(day * Values.MICROS_PER_DAY))
                .distinct()
                .count();
    }

    /** From the first to the last, with or without values. */
    long spanDays() {
        return days.isEmpty() ? 0 : (last - first) / Values.MICROS_PER_DAY + 1;
    }

    /** Whether there is one day in each month, with no month left out. */
    boolean isMonthly() {
        return days() == months() && spanDays() <= 31 * (months() - 1) + 1;
    }

    boolean hasTimesOfDay() {
        return timesOfDay;
    }

    @Override
    public String toString() {
        return Values.dateTime(first).toLocalDate() + " to "
                + Values.dateTime(last).toLocalDate();
    }
}
