package dev.tessera.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SteadyClockTest {
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Duration STEP = Duration.ofSeconds(20);

    private Instant truth = Instant.parse("2024-03-01T00:00:00Z");
    private Duration error = Duration.ZERO;
    private long nanos;
    private Database database;
    private SteadyClock clock;

    @BeforeEach
    void open(@TempDir Path folder) {
        database = Database.sqlite(folder.resolve("catalog.db"));
        start();
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void aShortLeapEitherWayLeavesTheTrueTimeBetweenTheBounds() {
        error = YEAR;
        run(STEP);
        assertBounds(truth, truth.plus(YEAR));
        error = YEAR.negated();
        run(STEP);
        assertBounds(truth.minus(YEAR), truth);
        error = Duration.ZERO;
        assertBounds(truth, truth);
    }

    @Test
    void aLeapOfTheTickerTooIsNotTrusted() {
        error = YEAR;
        nanos += YEAR.toNanos();
        assertThat(clock.earliest().instant()).isBefore(truth.plusSeconds(61));
    }

    @Test
    void shortLeapsDoNotAddUp() {
        for (int leap = 0; leap < 3; leap++) {
            error = YEAR;
            run(Duration.ofMinutes(10));
            assertBounds(truth, truth.plus(YEAR));
            error = Duration.ZERO;
            run(STEP);
        }
    }

    @Test
    void aServerThatStartsOrTakesOverWithAWrongClockDoesNotTrustIt() {
        error = YEAR;
        start();
        run(STEP);
        start();
        assertBounds(truth, truth.plus(YEAR));
    }

    @Test
    void aMonthOfDowntimeIsTrustedInTheEndEvenByAServerThatOnlyRunsBriefly() {
        truth = truth.plus(Duration.ofDays(30));
        start();
        run(Duration.ofMinutes(10));
        Instant stopped = truth;
        assertBounds(truth.minus(Duration.ofDays(30)), truth);

        truth = truth.plus(Duration.ofDays(1));
        start();
        run(Duration.ofMinutes(5));
        assertBounds(stopped.plus(Duration.ofMinutes(5)), truth);
        run(SteadyClock.CONFIRMATION);
        assertBounds(truth, truth);
    }

    private void start() {
        InstantSource source = () -> truth.plus(error);
        Clock wall = source.withZone(ZoneOffset.UTC);
        clock = new SteadyClock(database, wall, new Ticker() {
            @Override
            public long read() {
                return nanos;
            }
        });
        clock.resume();
        clock.save();
    }

    private void run(Duration time) {
        for (long step = 0; step < time.dividedBy(STEP); step++) {
            truth = truth.plus(STEP);
            nanos += STEP.toNanos();
            clock.save();
        }
    }

    private void assertBounds(Instant earliest, Instant latest) {
        assertThat(clock.earliest().instant()).isEqualTo(earliest);
        assertThat(clock.latest().instant()).isEqualTo(latest);
    }
}
