package dev.tessera.coordinator.health;

import static dev.tessera.coordinator.build.BuildFixture.NOW;
import static dev.tessera.coordinator.build.BuildFixture.PARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.UNPARTITIONED;
import static dev.tessera.coordinator.build.BuildFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.client.Job;
import dev.tessera.coordinator.build.BuildFixture;
import dev.tessera.coordinator.build.BuildOrder;
import dev.tessera.core.model.TimeRange;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoverageChecksTest {
    private final Path folder;

    CoverageChecksTest(@TempDir Path folder) {
        this.folder = folder;
    }

    @Test
    void aFailureStaysUntilItsOwnPeriodsAreBuilt() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", "1\n2?\n");
            assertThatThrownBy(() -> cube.build(0, 0)).hasMessageContaining("unreadable");
            cube.build(1, 2);
            assertThat(findings(cube, Job.State.FAILED))
                    .singleElement()
                    .asString()
                    .contains("critical build_failed", "of 2024-03-02 to 2024-03-03 failed", "jobs retry job1");
            assertThat(findings(cube, Job.State.RUNNING)).isEmpty();

            cube.write("a.csv", "1\n2\n");
            cube.build(2, 3);
            assertThat(findings(cube, Job.State.FAILED)).isEmpty();
        }
    }

    @Test
    void aCancelledBuildMattersOnlyWhereNothingIsBuilt() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", "1\n2\n3\n");
            cancelAfterOnePeriod(cube);
            assertThat(findings(cube, Job.State.CANCELLED))
                    .singleElement()
                    .asString()
                    .contains("warning build_cancelled", "--from 2024-03-02 --to 2024-03-04");

            cube.build(2, 4);
            cancelAfterOnePeriod(cube);
            assertThat(findings(cube, Job.State.CANCELLED)).isEmpty();
        }
    }

    @Test
    void skippedRowsAreNamedAndListedUntilTheirPeriodIsBuiltWithoutAny() {
        try (BuildFixture cube = new BuildFixture(folder, UNPARTITIONED, "")) {
            cube.write("a.csv", "1\n2\n2?\n");
            cube.build(BuildOrder.of(List.of(TimeRange.ALL), false, 5));
            cube.build(1, 2);
            assertThat(findings(cube, Job.State.SUCCEEDED))
                    .singleElement()
                    .asString()
                    .contains("warning skipped_rows", "of 2024-03-02 to 2024-03-03 skipped up to 1 row");
            assertThat(cube.tables.rejects(cube.cube().id())).hasSize(1);

            cube.write("a.csv", "1\n2\n2\n");
            cube.build(2, 3);
            assertThat(findings(cube, Job.State.SUCCEEDED)).isEmpty();
            assertThat(cube.tables.rejects(cube.cube().id())).isEmpty();
        }
    }

    @Test
    void strayRowsAreNamedUntilTheyAreBuilt() {
        try (BuildFixture cube = new BuildFixture(folder, PARTITIONED, "")) {
            cube.land(1, rows(1, 100));
            cube.land(5, rows(5, 1) + rows(4, 1) + rows(1, 50));
            cube.build(5, 6);
            assertThat(findings(cube, Job.State.SUCCEEDED))
                    .singleElement()
                    .asString()
                    .contains("warning stray_rows", "`tessera build c --from 2024-03-01 --to 2024-03-02`.");
            cube.build(1, 2);
            assertThat(findings(cube, Job.State.SUCCEEDED)).isEmpty();
        }
    }

    private static void cancelAfterOnePeriod(BuildFixture cube) {
        cube.afterPeriod = () -> {
            throw new CancellationException();
        };
        assertThatThrownBy(() -> cube.build(0, 0)).isInstanceOf(CancellationException.class);
        cube.afterPeriod = () -> {};
    }

    /** With every job that left something incomplete in one state. */
    private static List<String> findings(BuildFixture cube, Job.State state) {
        String id = cube.cube().id();
        Findings findings = new Findings();
        new CoverageChecks(
                        cube.cube(),
                        cube.tables.incomplete().of(id),
                        cube.tables.strays().unbuilt(id),
                        job -> Optional.of(BuildFixture.job(job, state)),
                        NOW)
                .addTo(findings, List.of(), null);
        return findings.worstFirst().stream()
                .map(found -> found.severity() + " " + found.kind() + ": " + found.message() + " " + found.action())
                .toList();
    }
}
