package dev.tessera.coordinator.build;

import static dev.tessera.coordinator.CubeStates.BATCH;
import static dev.tessera.coordinator.CubeStates.NOW;
import static dev.tessera.coordinator.CubeStates.built;
import static dev.tessera.coordinator.CubeStates.cube;
import static dev.tessera.coordinator.CubeStates.day;
import static dev.tessera.coordinator.CubeStates.model;
import static dev.tessera.coordinator.CubeStates.report;
import static dev.tessera.coordinator.CubeStates.streamed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.batch.SourceTally;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BuildHistoryTest {
    private final CubeModel model = model(BATCH, "");

    @Test
    void streamDataDoesNotCountAsBuilt() {
        BuildHistory history = new BuildHistory(cube(model, built(1, 5, 1), streamed(2, 5, 2)), List.of());

        assertThat(List.of(history.built(day(1)), history.built(day(2)))).containsExactly(true, false);
        assertThat(history.builtThrough()).hasValue(day(1).to());
        assertThat(new BuildHistory(cube(model, streamed(2, 5, 2)), List.of()).builtThrough())
                .isEmpty();
    }

    @Test
    void aBuildIsTakenBackOnlyIfItWasPublishedAndIsGone() {
        BuildHistory history = new BuildHistory(cube(model, built(1, 5, 1), built(1, 6, 2)), List.of());

        assertThat(history.takenBack(report(1, 3, 6, 7))).isTrue();
        assertThat(history.takenBack(report(1, 1, 0, 5)))
                .as("hidden by a later build")
                .isFalse();
        assertThat(history.takenBack(report(1, 0, 6, 1))).as("held back").isFalse();
    }

    @Test
    void strayRowsDoNotAskAgainForABuildThatWasHeldBackOrRolledBack() {
        CubeState cube = cube(model, built(1, 5, 1), built(2, 5, 2), built(3, 5, 3), streamed(4, 5, 4));
        BuildHistory history =
                new BuildHistory(cube, List.of(report(1, 1, 0, 5), report(2, 0, 5, 1), report(3, 9, 5, 6)));

        assertThat(history.shortPeriods(IntStream.of(1, 1, 2, 3, 4)
                        .mapToObj(day -> new SourceTally.Stray(day(day), day(9), false, 1))
                        .toList()))
                .containsExactly(day(1));
    }

    @Test
    void retentionCountsBackFromNow() {
        assertThat(BuildHistory.retained(model, NOW)).isEqualTo(TimeRange.ALL);
        assertThat(BuildHistory.retained(model(BATCH, "retention: 10d"), NOW))
                .hasToString("2024-03-10 02:00:00 to the end");
    }
}
