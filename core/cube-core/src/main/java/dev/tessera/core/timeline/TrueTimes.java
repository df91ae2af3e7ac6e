package dev.tessera.core.timeline;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.Granularity;
import dev.tessera.core.model.TimeRange;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When some rows happened, more exactly than their buckets say: the first and last time in each bucket. If that is more than
 * {@value #MAX_SPANS} buckets, it is the first and last time in each hour, or day, or month. A {@code step} of which all times are
 * multiples then still speaks for the buckets between: if it is a millisecond, no row is later than 10:04:59.999 and before 10:05.
 *
 * <p>The catalog holds it as numbers, all in microseconds but the first: the unit's place in {@link #UNITS}, the step, the first
 * time, and the distance to each further one.
 */
public final class TrueTimes implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_SPANS = 64;
    private static final List<Granularity> UNITS =
            List.of(Granularity.MINUTE, Granularity.HOUR, Granularity.DAY, Granularity.MONTH);

    private final int unit;
    private final long step;

    /** Ascending, in pairs: the first and last time of each unit that has rows. */
    private final long[] times;

    private TrueTimes(int unit, long step, long[] times) {
        this.unit = unit;
        this.step = step;
        this.times = times;
    }

    /** Gathers wall-clock microseconds, in any order. */
    public static final class Builder {
        private int unit;
        private long step = Values.MICROS_PER_SECOND;
        private long[] times = new long[2];
        private int size;

        /** The unit of the latest time, and the place of its pair. */
        private long from;

        private long to;
        private int place;

        public Builder(Granularity grain) {
            this.unit = UNITS.indexOf(grain);
        }

        public void add(long time) {
            while (step > 1 && time % step != 0) {
                step /= 1000;
            }
            if (time < from || time >= to) {
                moveTo(time);
            }
            times[place] = Math.min(times[place], time);
            times[place + 1] = Math.max(times[place + 1], time);
        }

        public TrueTimes build() {
            return new TrueTimes(unit, step, Arrays.copyOf(times, size));
        }

        private void moveTo(long time) {
            TimeRange range = UNITS.get(unit).rangeOf(time);
            from = range.from();
            to = range.to();
            place = firstPair(times, size, from);
            if (place < size && times[place] < to) {
                return;
            }
            if (size == 2 * MAX_SPANS && unit < UNITS.size() - 1) {
                long[] finer = Arrays.copyOf(times, size);
                unit++;
                size = 0;
                to = from;
                Arrays.stream(finer).forEach(this::add);
                moveTo(time);
                return;
            }
            times = size < times.length ? times : Arrays.copyOf(times, 2 * size);
            System.arraycopy(times, place, times, place + 2, size - place);
            Arrays.fill(times, place, place + 2, time);
            size += 2;
        }
    }

    public TrueTimes plus(TrueTimes other) {
        Builder both = new Builder(UNITS.get(Math.max(unit, other.unit)));
        both.step = Math.min(step, other.step);
        Arrays.stream(times).forEach(both::add);
        Arrays.stream(other.times).forEach(both::add);
        return both.build();
    }

    /** A range with all the times in a bucket; null if it is known to have none. */
    @Nullable
    TimeRange within(TimeRange bucket) {
        int first = firstPair(times, times.length, bucket.from());
        int end = first;
        while (end < times.length && times[end] < bucket.to()) {
            end += 2;
        }
        return end == first
                ? null
                : new TimeRange(
                        Math.max(times[first], bucket.from()), Math.min(times[end - 1], bucket.to() - step) + 1);
    }

    /** The place of the first pair that does not end before a time. */
    private static int firstPair(long[] times, int size, long time) {
        int found = Arrays.binarySearch(times, 0, size, time);
        return (found < 0 ? -found - 1 : found) & ~1;
    }

    @JsonValue
    long[] stored() {
        long[] numbers = new long[2 + times.length];
        numbers[0] = unit;
        numbers[1] = step;
        for (int index = 0; index < times.length; index++) {
            numbers[2 + index] = times[index] - (index == 0 ? 0 : times[index - 1]);
        }
        return numbers;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static TrueTimes ofStored(long[] numbers) {
        long[] times = Arrays.copyOfRange(numbers, 2, numbers.length);
        for (int index = 1; index < times.length; index++) {
            times[index] += times[index - 1];
        }
        return new TrueTimes((int) numbers[0], numbers[1], times);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TrueTimes same
                && unit == same.unit
                && step == same.step
                && Arrays.equals(times, same.times);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(times);
    }

    @Override
    public String toString() {
        return Arrays.toString(stored());
    }
}
