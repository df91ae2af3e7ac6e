package dev.tessera.coordinator.health;

import static dev.tessera.coordinator.CubeStates.BATCH;
import static dev.tessera.coordinator.CubeStates.NOW;
import static dev.tessera.coordinator.CubeStates.STREAM;
import static dev.tessera.coordinator.CubeStates.built;
import static dev.tessera.coordinator.CubeStates.cube;
import static dev.tessera.coordinator.CubeStates.day;
import static dev.tessera.coordinator.CubeStates.model;
import static dev.tessera.coordinator.CubeStates.streamed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tessera.coordinator.health.Finding.Kind;
import dev.tessera.coordinator.health.Finding.Severity;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.Portion;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimelineChecksTest {
    private final CubeModel batch = model(BATCH, "");

    @Test
    void aCubeWithoutGapsHasNoFindingsAndAnEmptyOneIsToldWhatToDo() {
        assertThat(findings(cube(batch, built(1, 100, 1), built(2, 90, 2), streamed(3, 1, 3)), NOW))
                .isEmpty();

        assertThat(only(cube(batch), Kind.NO_DATA).action()).isEqualTo("Run `tessera build c`.");
        assertThat(only(cube(model(STREAM, "")), Kind.NO_DATA).action()).contains("`tessera stream status c`");
    }

    @Test
    void aGapIsCriticalOnlyWhereABuildCanFillIt() {
        Portion[] days = {streamed(1, 5, 1), streamed(4, 5, 2), streamed(6, 5, 3)};

        Finding gaps = only(cube(batch, days), Kind.HOLES);
        assertThat(gaps.severity()).isEqualTo(Severity.CRITICAL);
        assertThat(gaps.message()).contains("2024-03-02 to 2024-03-04, 2024-03-05 to 2024-03-06");
        assertThat(gaps.action())
                .isEqualTo("Run `tessera build c --from 2024-03-02 --to 2024-03-04`, and likewise for the rest.");
        assertThat(only(cube(model(STREAM, ""), days), Kind.HOLES).severity()).isEqualTo(Severity.WARNING);
    }

    @Test
    void aPeriodThatWasBuiltEmptyIsNoGap() {
        Finding empty = only(cube(batch, built(1, 500, 1), built(2, 0, 2), built(3, 500, 3)), Kind.EMPTY_SEGMENTS);

        assertThat(empty.message()).isEqualTo("The build found no rows for 2024-03-02 to 2024-03-03.");
    }

    @Test
    void aPeriodWithLessThanAHundredthOfTheUsualRowsIsSuspect() {
        assertThat(findings(cube(batch, built(1, 1000, 1), built(2, 10, 2), built(3, 9000, 3)), NOW))
                .isEmpty();

        assertThat(only(cube(batch, built(1, 1000, 1), built(2, 9, 2), built(3, 9000, 3)), Kind.TINY_SEGMENTS)
                        .message())
                .contains("A typical period has 1,000 rows", "2024-03-02 to 2024-03-03");
    }

    @Test
    void aWeekWithoutABuildIsAWarningOnlyIfThereIsASchedule() {
        CubeState scheduled = cube(model(BATCH, "schedule: {cron: '0 2 * * *'}"), built(1, 5, 1));
        Instant weekLater = NOW.plus(Duration.ofDays(7));

        assertThat(findings(scheduled, weekLater.minusSeconds(1))).isEmpty();
        assertThat(findings(scheduled, weekLater))
                .extracting(Finding::kind, Finding::severity)
                .containsExactly(tuple(Kind.NOT_BUILT, Severity.WARNING));
        assertThat(findings(cube(batch, built(1, 5, 1)), weekLater))
                .extracting(Finding::kind, Finding::severity)
                .containsExactly(tuple(Kind.NOT_BUILT, Severity.NOTE));
    }

    @Test
    void onlyEventsThatCameAfterTheBuildAreLate() {
        CubeState cube = cube(batch, streamed(1, 100, 1), built(1, 100, 2), streamed(1, 3, 3), streamed(2, 40, 4));

        assertThat(new TimelineChecks(cube, NOW).heldLateEvents()).isEqualTo(3);
        assertThat(only(cube, Kind.LATE_EVENTS).message())
                .startsWith("3 late events came after a build of 2024-03-01 to 2024-03-02");
    }

    @ParameterizedTest
    @CsvSource({
        "JOIN, 75, 25, WARNING, 25 rows (25.0%), the join dropped them",
        "LEFT JOIN, 100, 25, WARNING, 25 rows (25.0%), its columns are NULL",
        "LEFT JOIN, 1000, 9, NOTE, 9 rows (0.9%), its columns are NULL"
    })
    void missesAreAShareOfTheRowsThatReachedTheJoin(
            String join, long kept, long missed, Severity severity, String share, String effect) {
        CubeModel model = model(BATCH, "from: t " + join + " shops s ON t.shop = s.id");
        Portion portion = Portion.unpublished(day(1), Origin.BATCH, kept, Map.of("s", missed));

        Finding misses = only(cube(model, portion.published(1, NOW)), Kind.LOOKUP_MISSES);
        assertThat(misses.severity()).isEqualTo(severity);
        assertThat(misses.message()).startsWith(share).contains(effect);
    }

    @Test
    void anEmptyBuildDoesNotMakeTheDataFreshAndNoAgeIsNegative() {
        Portion old = built(1, 5, 1).withTimes(NOW.minusSeconds(90), null);
        CubeState cube = cube(batch, old, built(2, 0, 2));

        assertThat(new TimelineChecks(cube, NOW).sinceRowsArrived()).contains(Duration.ofSeconds(90));
        assertThat(new TimelineChecks(cube, NOW.minusSeconds(600)).sinceRowsArrived())
                .contains(Duration.ZERO);
    }

    private static Finding only(CubeState cube, Kind kind) {
        List<Finding> findings = findings(cube, NOW);
        assertThat(findings).extracting(Finding::kind).containsExactly(kind);
        return findings.get(0);
    }

    private static List<Finding> findings(CubeState cube, Instant now) {
        Findings findings = new Findings();
        new TimelineChecks(cube, now).addTo(findings);
        return findings.worstFirst();
    }
}
