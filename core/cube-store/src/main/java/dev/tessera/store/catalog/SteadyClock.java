package dev.tessera.store.catalog;

import com.google.common.base.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongBinaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The time, without trust in any one reading of the wall clock. Beside that clock runs a <i>trusted</i> time, which only
 * moves on by the time that a coordinator has run. It follows small steps of the wall clock at once, and a leap once that has
 * lasted for {@link #CONFIRMATION}. Until then the true time may be either: whatever deletes goes by the {@link #earliest}
 * of the two, and whatever starts a grace period by the {@link #latest}.
 *
 * <p>The state is in the catalog, so a restart or a takeover is like any other step: a month of downtime and a clock that is
 * a month wrong look the same, until the wrong one is set right. Safe for many threads.
 */
public final class SteadyClock {
    public static final Duration CONFIRMATION = Duration.ofMinutes(15);

    /** The trusted time as last saved, in SQL; NULL before that. */
    public static final String TRUSTED_MILLIS = "(SELECT trusted_ms FROM steady_clock)";

    private static final Logger LOG = LoggerFactory.getLogger(SteadyClock.class);
    private static final long TOLERANCE_MILLIS = Duration.ofMinutes(5).toMillis();

    /** It is read more often than this, so a longer pause is a leap of the ticker, as when a virtual machine resumes. */
    private static final long MAX_STEP_MILLIS = Duration.ofMinutes(1).toMillis();

    private final Database database;
    private final Clock wall;
    private final Ticker ticker;
    private long tickerMillis;
    private State state;

    /**
     * In milliseconds.
     *
     * @param leap how far the wall clock has been from the trusted time, at least; 0 while they agree
     * @param lasted for how long
     */
    private record State(long trusted, long leap, long lasted) {
        State after(long elapsed, long wall) {
            long expected = trusted + elapsed;
            long offset = wall - expected;
            if (Math.abs(offset) <= TOLERANCE_MILLIS) {
                return new State(wall, 0, 0);
            }
            // A leap that grows, as over another night of downtime, goes on counting for the part that has lasted.
            if (Long.signum(offset) != Long.signum(leap) || Math.abs(offset) < Math.abs(leap) - TOLERANCE_MILLIS) {
                return new State(expected, offset, 0);
            }
            return lasted + elapsed < CONFIRMATION.toMillis()
                    ? new State(expected, leap, lasted + elapsed)
                    : new State(expected + leap, 0, 0).after(0, wall);
        }
    }

    private final class Bound extends Clock {
        private final LongBinaryOperator choice;
        private final ZoneId zone;

        Bound(LongBinaryOperator choice, ZoneId zone) {
            this.choice = choice;
            this.zone = zone;
        }

        @Override
        public Instant instant() {
            return Instant.ofEpochMilli(read(choice));
        }

        @Override
        public ZoneId getZone() {
            return zone;
        }

        @Override
        public Clock withZone(ZoneId other) {
            return new Bound(choice, other);
        }
    }

    /** Trusts the wall clock until {@link #resume} is called. */
    public SteadyClock(Database database, Clock wall, Ticker ticker) {
        this.database = database;
        this.wall = wall;
        this.ticker = ticker;
        this.tickerMillis = ticker.read() / 1_000_000;
        this.state = new State(wall.millis(), 0, 0);
    }

    public Clock earliest() {
        return new Bound(Math::min, ZoneOffset.UTC);
    }

    public Clock latest() {
        return new Bound(Math::max, ZoneOffset.UTC);
    }

    /** Goes on from what the last coordinator saved. */
    public void resume() {
        database.read(handle -> handle.select("SELECT trusted_ms, leap_ms, lasted_ms FROM steady_clock")
                        .map((row, context) -> new State(row.getLong(1), row.getLong(2), row.getLong(3)))
                        .findOne())
                .ifPresent(this::resumeFrom);
    }

    /** For the active coordinator to call every few seconds. */
    public void save() {
        State saved = current();
        database.write(handle -> handle.execute("""
                INSERT INTO steady_clock (only_row, trusted_ms, leap_ms, lasted_ms) VALUES (1, ?, ?, ?)
                ON CONFLICT (only_row) DO UPDATE
                SET trusted_ms = excluded.trusted_ms, leap_ms = excluded.leap_ms, lasted_ms = excluded.lasted_ms
                """, saved.trusted(), saved.leap(), saved.lasted()));
    }

    private synchronized State current() {
        return advance(wall.millis());
    }

    private synchronized void resumeFrom(State saved) {
        tickerMillis = ticker.read() / 1_000_000;
        state = saved;
    }

    private synchronized long read(LongBinaryOperator choice) {
        long now = wall.millis();
        return choice.applyAsLong(now, advance(now).trusted());
    }

    private State advance(long now) {
        long ticked = ticker.read() / 1_000_000;
        State next = state.after(Math.max(0, Math.min(MAX_STEP_MILLIS, ticked - tickerMillis)), now);
        if (next.leap() != 0 && state.leap() == 0) {
            LOG.info(
                    "The clock says {}, and the last trusted time is {}. Expiry goes by the earlier one until that has lasted for {} minutes.",
                    Instant.ofEpochMilli(now),
                    Instant.ofEpochMilli(next.trusted()),
                    CONFIRMATION.toMinutes());
        }
        tickerMillis = ticked;
        state = next;
        return next;
    }
}
