package dev.tessera.ingest.convert;

import dev.tessera.core.column.Values;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Turns instants into a zone's wall-clock time, remembering the offset between two transitions. Not thread-safe. */
final class WallClock {
    static final long FIRST = Values.micros(Values.FIRST_TIME);
    static final long END = Values.micros(Values.LAST_TIME) + 1;

    private final ZoneRules rules;
    private long validFrom;
    private long validTo;
    private long offset;

    WallClock(ZoneId zone) {
        this.rules = zone.getRules();
    }

    static boolean inRange(long micros) {
        return micros >= FIRST && micros < END;
    }

    static BadValue outOfRange() {
        return new BadValue("its year is not between 1 and 9999");
    }

    /**
     * 9999-12-31 23:59:59Z stands for "no end" and 0001-01-01 00:00Z for "no start". Where the zone would carry such an
     * instant out of the years that a timestamp has, it becomes the last or first time that there is.
     */
    long at(long epochMicros) {
        if (epochMicros < validFrom || epochMicros >= validTo) {
            findOffset(epochMicros);
        }
        return Math.max(FIRST, Math.min(END - 1, epochMicros + offset));
    }

    private void findOffset(long epochMicros) {
        if (epochMicros < FIRST - Values.MICROS_PER_DAY || epochMicros > END + Values.MICROS_PER_DAY) {
            throw outOfRange();
        }
        Instant instant = Instant.ofEpochSecond(Math.floorDiv(epochMicros, Values.MICROS_PER_SECOND));
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        validFrom = previous == null ? FIRST : previous.toEpochSecond() * Values.MICROS_PER_SECOND;
        validTo = next == null ? END : next.toEpochSecond() * Values.MICROS_PER_SECOND;
        offset = rules.getOffset(instant).getTotalSeconds() * Values.MICROS_PER_SECOND;
    }
}
