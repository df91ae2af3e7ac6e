package dev.tessera.coordinator.build;

import static dev.tessera.coordinator.build.BuildFixture.PARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.UNPARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.row.Reject;
import dev.tessera.merge.Rollback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildRunTest {
    private static final String STREAM = ", stream: {kafka: '127.0.0.1:1', topic: t}";

    private final Path folder;

    BuildRunTest(@TempDir Path folder) {
        this.folder = folder;
    }

    @Test
    void aLaterBuildReadsThePartitionsWhereItsRowsWereMet() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(1, rows(1, 100));
            cube.land(5, rows(5, 7) + rows(1, 50));
            cube.build(5, 6);
            assertThat(cube.counts()).isEqualTo(Map.of(5, 7L));
            cube.build(1, 2);
            cube.force(1, 2);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 150L, 5, 7L));
        }
    }

    @Test
    void strayRowsOfAFullBuildAreRememberedUntilTheyGo() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(1, rows(1, 100));
            cube.land(5, rows(5, 7) + rows(1, 2));
            cube.build(0, 0);
            cube.build(1, 2);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 102L, 5, 7L));

            cube.land(5, rows(5, 7));
            cube.build(5, 6);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 100L, 5, 7L));
            assertThat(cube.tables.strays().of(cube.cube().id())).isEmpty();
        }
    }

    @Test
    void buildingEachDayAsItLandsCountsEveryLateRowOnce() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            Random random = new Random(14);
            Map<Integer, Long> expected = new TreeMap<>();
            for (int day = 1; day <= 12; day++) {
                StringBuilder partition = new StringBuilder();
                for (int of : new int[] {day, 1 + random.nextInt(day), Math.max(1, day - random.nextInt(2))}) {
                    int count = 1 + random.nextInt(9);
                    partition.append(rows(of, count));
                    expected.merge(of, (long) count, Long::sum);
                }
                cube.land(day, partition.toString());
                cube.build(day, day + 1);
                assertThat(cube.counts()).isEqualTo(expected);
                int again = 1 + random.nextInt(day);
                assertThat(cube.build(again, again + 1)).doesNotContain("other partitions");
                assertThat(cube.counts()).isEqualTo(expected);
            }
        }
    }

    @Test
    void strayRowsNeitherUndoARollbackNorReplaceADayWhosePartitionIsGone() throws IOException {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            Path first = cube.land(1, rows(1, 100));
            cube.land(2, rows(2, 100));
            cube.build(1, 3);
            cube.land(2, rows(2, 200));
            cube.build(2, 3);
            new Rollback(cube.catalog, Clock.fixed(BuildFixture.NOW, ZoneOffset.UTC))
                    .run(cube.cube().id(), cube.days(2, 3));
            assertThat(cube.tables.reports(cube.cube().id()))
                    .map(cube.history()::takenBack)
                    .containsExactly(false, true);
            Files.delete(first);

            cube.land(9, rows(9, 1) + rows(1, 1) + rows(2, 1));
            cube.build(9, 10);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 100L, 2, 100L, 9, 1L));
        }
    }

    @Test
    void aDayThatHasNotLandedFailsAndItsFewRowsAreNotPublished() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(2, rows(2, 10) + rows(3, 1));
            cube.land(4, rows(4, 10));
            for (int[] range : new int[][] {{3, 4}, {3, 5}, {2, 5}, {0, 4}}) {
                assertThatThrownBy(() -> cube.build(range[0], range[1]))
                        .hasMessageContaining("no partition with files for 2024-03-03 to 2024-03-04.");
            }
            assertThatThrownBy(() -> cube.build(5, 0)).hasMessageContaining("2024-03-05 to the end");
            assertThatThrownBy(() -> cube.build(1, 2)).hasMessageContaining("2024-03-01 to 2024-03-02");
            assertThatThrownBy(() -> cube.build(4, 6)).hasMessageContaining("2024-03-05 to 2024-03-06");
            assertThat(cube.counts()).isEqualTo(Map.of(2, 10L, 4, 10L));
        }
    }

    @Test
    void aRangeMayStartBeforeTheTableEndInTheFutureAndHoldAForcedEmptyDay() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(5, rows(5, 10));
            cube.land(7, rows(7, 10));
            cube.build(1, 6);
            cube.build(7, 31);
            cube.force(6, 7);
            cube.build(1, 8);
            assertThat(cube.counts()).isEqualTo(Map.of(5, 10L, 6, 0L, 7, 10L));
        }
    }

    @Test
    void aFullBuildHasAllRowsButIsNotThroughWithADayThatHasNoPartition() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(2, rows(1, 1) + rows(2, 10) + rows(3, 1));
            cube.build(0, 0);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 1L, 2, 10L, 3, 1L));
            assertThat(cube.history().builtThrough()).hasValue(cube.days(2, 3).to());
        }
    }

    @Test
    void aFullBuildLeavesToTheStreamWhatTheSourceNeverHad() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED + STREAM, "")) {
            cube.stream(1, 30);
            cube.stream(3, 40);
            cube.land(2, rows(1, 1) + rows(2, 10) + rows(3, 1));
            cube.force(0, 0);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 30L, 2, 10L, 3, 40L));
        }
    }

    @Test
    void aDayWithoutItsLastHourDoesNotHideTheStreamsEvents() {
        String hourly = "batch: {files: t, format: csv, partition: {column: dt, format: yyyyMMddHH}}";
        try (BuildFixture cube = new BuildFixture(folder, hourly + STREAM, "")) {
            cube.stream(1, 100);
            cube.write("dt=2024030122/0.csv", rows(1, 96));
            assertThatThrownBy(() -> cube.build(1, 2)).hasMessageContaining("96 rows in place of 100");
            cube.write("dt=2024030123/0.csv", rows(1, 3));
            cube.build(1, 2);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 99L));
        }
    }

    @Test
    void withoutPartitionsARangePastAllRowsHasNotLanded() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", rows(1, 5) + rows(3, 5));
            cube.build(2, 3);
            cube.build(1, 9);
            assertThatThrownBy(() -> cube.build(4, 5)).hasMessageContaining("no rows for 2024-03-04");
            assertThat(cube.counts()).isEqualTo(Map.of(1, 5L, 2, 0L, 3, 5L));
        }
    }

    @Test
    void aDayThatTheSourceLostFailsTheBuildUntilItIsForced() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", rows(1, 5) + rows(2, 5) + rows(3, 5));
            cube.build(0, 0);
            cube.write("a.csv", rows(2, 5) + rows(3, 6));
            cube.build(BuildOrder.ofSchedule(List.of(cube.days(0, 20))));
            cube.write("a.csv", rows(2, 6));
            assertThatThrownBy(() -> cube.build(0, 0))
                    .hasMessageContainingAll(
                            "no longer has rows for 2024-03-01",
                            "--from 2024-03-02",
                            "2024-03-04: 0 rows in place of 6");
            assertThat(cube.counts()).isEqualTo(Map.of(1, 5L, 2, 6L, 3, 6L));
            cube.force(0, 0);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 0L, 2, 6L, 3, 0L));
        }
    }

    @Test
    void aScheduleKeepsWhatTheSourceHasDroppedFromWithinItsLookback() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            BuildOrder lookback = BuildOrder.ofSchedule(List.of(cube.days(1, 4)));
            cube.write("a.csv", rows(1, 5) + rows(2, 5));
            cube.build(0, 0);
            cube.write("a.csv", rows(2, 5) + rows(3, 6));
            cube.build(lookback);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 5L, 2, 5L, 3, 6L));
        }
    }

    @Test
    void aFileThatIsBeingCopiedIsNeverReadAndHoldsBackOnlyItsOwnDay() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(1, rows(1, 10));
            cube.land(2, rows(2, 10));
            cube.write("dt=2024-03-02/0.csv._COPYING_", rows(1, 1) + rows(2, 4));
            cube.build(1, 2);
            assertThatThrownBy(() -> cube.build(0, 0)).hasMessageContainingAll("being written", "0.csv._COPYING_");
            assertThat(cube.counts()).isEqualTo(Map.of(1, 10L));
            cube.force(2, 3);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 10L, 2, 10L));
        }
    }

    @Test
    void aPartitionThatAJobIsStillFillingIsNotPublished() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.write("dt=2024-03-01/0.csv", rows(1, 10), Duration.ofHours(3));
            cube.write("_temporary", "", Duration.ofHours(2));
            cube.land(2, rows(2, 4));
            assertThatThrownBy(() -> cube.build(0, 0))
                    .hasMessageContainingAll("2024-03-02", "being written", "_temporary");
            assertThat(cube.counts()).isEqualTo(Map.of(1, 10L));
            cube.write("_SUCCESS", "", Duration.ZERO);
            cube.build(0, 0);
            assertThat(cube.counts()).isEqualTo(Map.of(1, 10L, 2, 4L));
        }
    }

    @Test
    void aRetrySkipsOnlyThePeriodsWhoseFilesAreUnchanged() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            BuildOrder all = BuildOrder.of(List.of(TimeRange.ALL), false, 0);
            List.of(1, 5, 9).forEach(day -> cube.land(day, rows(day, 100)));
            cube.build(all);
            cube.land(1, rows(1, 97));
            cube.land(9, rows(9, 40));
            assertThatThrownBy(() -> cube.attempt("twice", all)).hasMessageContaining("Held back");

            cube.land(1, rows(1, 100));
            cube.land(9, rows(9, 100));
            assertThat(cube.attempt("twice", all).summary()).contains("200 rows in 2 periods");
            assertThat(cube.counts()).isEqualTo(Map.of(1, 100L, 5, 100L, 9, 100L));
        }
    }

    @Test
    void aFailedBuildListsTheBadRowsOfAllFiles() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", "1\n1?\n");
            cube.write("b.csv", "2?\n");
            assertThatThrownBy(() -> cube.build(0, 0)).hasMessageContainingAll("a.csv", "Nothing was changed");
            assertThat(cube.tables.rejects(cube.cube().id()))
                    .map(Reject::record)
                    .containsExactly("1?", "2?");
            assertThat(cube.counts()).isEmpty();
        }
    }

    @Test
    void aScheduleDoesNotPublishAPartitionThatChangedWhileItWasRead() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(1, rows(1, 10));
            cube.land(2, rows(2, 10));
            cube.afterReading = () -> cube.land(2, rows(2, 20));
            assertThat(cube.build(BuildOrder.ofSchedule(List.of(cube.days(1, 3))))
                            .stillDue())
                    .containsExactly(cube.days(2, 3));
            assertThat(cube.counts()).isEqualTo(Map.of(1, 10L));
        }
    }
}
