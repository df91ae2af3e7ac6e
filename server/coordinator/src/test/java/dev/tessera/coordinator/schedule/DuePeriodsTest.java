package dev.tessera.coordinator.schedule;

import static dev.tessera.coordinator.build.BuildFixture.NOW;
import static dev.tessera.coordinator.build.BuildFixture.PARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.UNPARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.coordinator.build.BuildFixture;
import dev.tessera.coordinator.build.BuildOrder;
import dev.tessera.ingest.source.ProjectSources;
import dev.tessera.store.hadoop.HadoopSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuePeriodsTest {
    private static final String NIGHTLY = "schedule: {cron: '0 2 * * *'}";

    private final WriterWatch watch = new WriterWatch();
    private final Path folder;

    DuePeriodsTest(@TempDir Path folder) {
        this.folder = folder;
    }

    @Test
    void strayRowsMakeAPeriodDueEvenBeyondTheLookback() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "schedule: {cron: '0 2 * * *', lookback: 2d}")) {
            cube.land(1, rows(1, 100));
            cube.land(2, rows(2, 100));
            cube.build(1, 2);
            cube.land(19, rows(19, 1) + rows(1, 50));
            assertThat(cube.build(BuildOrder.ofSchedule(look(cube).ranges())).stillDue())
                    .containsExactly(cube.days(1, 2));
            cube.build(BuildOrder.ofSchedule(look(cube).ranges()));
            assertThat(cube.counts()).isEqualTo(Map.of(1, 150L, 19, 1L));
            assertThat(look(cube).ranges()).isEmpty();
        }
    }

    @Test
    void rowsOlderThanTheFirstPartitionAreBuiltAndAMissingPartitionIsWaitedFor() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, NIGHTLY)) {
            cube.land(17, rows(17, 9));
            cube.land(19, rows(19, 9) + rows(18, 1) + rows(3, 2));
            cube.build(BuildOrder.ofSchedule(look(cube).ranges()));
            cube.build(BuildOrder.ofSchedule(look(cube).ranges()));
            assertThat(cube.counts()).isEqualTo(Map.of(3, 2L, 17, 9L, 19, 9L));
            assertThat(look(cube).ranges()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"_temporary", ".hive-staging_hive_1", ".part-0-1.inprogress.9f", "1.csv._COPYING_", "1.tmp"})
    void aPartitionWaitsForItsWriter(String sign) throws IOException {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, NIGHTLY)) {
            cube.land(18, rows(18, 1));
            cube.land(19, rows(19, 1));
            Path path = cube.write("dt=2024-03-19/" + sign, "");
            assertThat(look(cube).ranges()).containsExactly(cube.days(18, 19));
            assertThat(look(cube).awaited()).endsWith(sign);

            Files.setLastModifiedTime(path, FileTime.from(NOW.minus(Duration.ofDays(2))));
            assertThat(look(cube).ranges()).containsExactly(cube.days(18, 20));
        }
    }

    @Test
    void aJobThatWritesTheWholeTableIsWaitedForUntilItsSuccessFile() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, NIGHTLY)) {
            cube.write("_SUCCESS", "");
            cube.write("_temporary", "");
            cube.land(19, rows(19, 1));
            assertThat(look(cube).ranges()).isEmpty();
            cube.write("_SUCCESS", "");
            assertThat(look(cube).ranges()).containsExactly(cube.days(19, 20));
        }
    }

    @Test
    void newFilesMustStayUnchangedForAWhileOrBeMarkedAsDone() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, NIGHTLY)) {
            cube.write("dt=2024-03-18/0.csv", rows(18, 1), Duration.ZERO);
            cube.write("dt=2024-03-18/_SUCCESS", "", Duration.ZERO);
            for (int size = 1; size < 100; size++) {
                cube.write("dt=2024-03-19/0.csv", rows(19, size), Duration.ZERO);
                assertThat(look(cube).ranges()).containsExactly(cube.days(18, 19));
            }
            cube.write("dt=2024-03-20/0.csv.tmp", rows(20, 1), Duration.ZERO);
            assertThat(IntStream.range(0, 6).mapToObj(look -> look(cube).awaited() == null))
                    .containsExactly(false, false, false, false, false, true);
        }
    }

    @Test
    void aMarkerOverridesTheSigns() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "schedule: {cron: '0 2 * * *', ready: _DONE}")) {
            cube.write("dt=2024-03-19/0.csv", rows(19, 1), Duration.ZERO);
            cube.write("dt=2024-03-19/_temporary", "");
            cube.write("dt=2024-03-19/_DONE", "");
            assertThat(look(cube).ranges()).containsExactly(cube.days(19, 20));
        }
    }

    @Test
    void aLogThatNeverStopsGrowingIsBuiltInTheEnd() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, NIGHTLY)) {
            for (int size = 1; size <= 61; size++) {
                cube.write("log.csv", rows(19, size), Duration.ZERO);
                assertThat(look(cube).ranges()).hasSize(size <= 60 ? 0 : 1);
            }
        }
    }

    private DuePeriods.Due look(BuildFixture cube) {
        try (ProjectSources sources = new ProjectSources(HadoopSettings.NONE)) {
            return new DuePeriods(cube.catalog, sources, cube.tables).at(cube.cube(), NOW, watch, NOW);
        }
    }
}
