package dev.tessera.ingest;

import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The times that a pipeline takes in. */
public final class AcceptedTimes {
    /** Leaves room for a producer that writes the local time of any other zone. */
    private static final Duration MAX_AHEAD = Duration.ofDays(2);

    private final List<TimeRange> wanted;
    private final @Nullable Clock clock;

    private AcceptedTimes(List<TimeRange> wanted, @Nullable Clock clock) {
        this.wanted = TimeRange.coalesce(wanted);
        this.clock = clock;
    }

    /** Any time; but one far ahead of the clock is rejected, since it would open a period that no build replaces. */
    public static AcceptedTimes stream(Clock clock) {
        return new AcceptedTimes(List.of(TimeRange.ALL), clock);
    }

    /** Rows at other times are only counted. The ranges must be whole periods. */
    public static AcceptedTimes within(List<TimeRange> ranges) {
        return new AcceptedTimes(ranges, null);
    }

    boolean wants(TimeRange period) {
        return wanted.stream().anyMatch(period::overlaps);
    }

    /** The last wall-clock time that is not rejected. */
    long latest(TimeSpec time) {
        return clock == null ? Long.MAX_VALUE : time.wallClock(clock.instant().plus(MAX_AHEAD));
    }

    static String tooFarAhead() {
        return "is more than " + MAX_AHEAD.toDays() + " days ahead of the clock";
    }
}
