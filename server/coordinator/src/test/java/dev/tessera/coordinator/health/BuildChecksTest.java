package dev.tessera.coordinator.health;

import static dev.tessera.coordinator.CubeStates.BATCH;
import static dev.tessera.coordinator.CubeStates.built;
import static dev.tessera.coordinator.CubeStates.cube;
import static dev.tessera.coordinator.CubeStates.day;
import static dev.tessera.coordinator.CubeStates.model;
import static dev.tessera.coordinator.CubeStates.report;
import static dev.tessera.coordinator.CubeStates.streamed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.batch.Reconciliation;
import dev.tessera.coordinator.build.BuildReport;
import dev.tessera.coordinator.health.Finding.Kind;
import dev.tessera.coordinator.health.Finding.Severity;
import dev.tessera.core.timeline.CubeState;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuildChecksTest {
    private final CubeState cube = cube(model(BATCH, ""), built(1, 100, 5), built(2, 100, 6), streamed(3, 100, 7));

    @Test
    void theFigureThatDiffersMostIsNamedAsAShareOfItsLargerSide() {
        BuildChecks checks = checks(report(1, 5, 100, 98), report(2, 6, 100, 100, sum("150", "200")));

        assertThat(checks.drift()).isEqualTo(0.25);
        assertThat(findings(checks)).singleElement().satisfies(drift -> {
            assertThat(drift.message()).contains("2024-03-02 to 2024-03-03", "by 25.0% in revenue");
            assertThat(drift.action()).contains("`tessera rollback c --from 2024-03-02 --to 2024-03-03`");
        });
    }

    @Test
    void aDifferenceUnderOnePercentIsMeasuredAndIsNoFinding() {
        BuildChecks checks = checks(report(1, 5, 1000, 991));

        assertThat(checks.drift()).isEqualTo(0.009);
        assertThat(findings(checks)).isEmpty();
        assertThat(findings(checks(report(1, 5, 1000, 990))))
                .extracting(Finding::kind)
                .containsExactly(Kind.DRIFT);
    }

    @Test
    void aSumThatCouldNotBeReadIsNotComparedButOneThatVanishedIs() {
        assertThat(checks(report(1, 5, 100, 100, sum(null, "200"), sum("0", "0")))
                        .drift())
                .isZero();
        assertThat(checks(report(1, 5, 100, 100, sum("-200", null))).drift()).isEqualTo(1);
    }

    @Test
    void aBuildThatWasRolledBackNoLongerCounts() {
        assertThat(checks(report(1, 8, 100, 10), report(3, 7, 100, 10)).drift()).isNull();
    }

    @Test
    void aBuildThatWasHeldBackIsCriticalWhileItsPeriodHasData() {
        BuildChecks checks = checks(report(3, 0, 100, 10), report(9, 0, 100, 10));

        assertThat(checks.heldBack()).containsExactly(day(3));
        assertThat(findings(checks)).singleElement().satisfies(held -> {
            assertThat(held.severity()).isEqualTo(Severity.CRITICAL);
            assertThat(held.action()).contains("`tessera build c --from 2024-03-03 --to 2024-03-04 --force`");
        });
    }

    private BuildChecks checks(BuildReport... reports) {
        return new BuildChecks(cube, List.of(reports));
    }

    private static Reconciliation.Value sum(String replaced, String built) {
        return new Reconciliation.Value(
                "revenue",
                replaced == null ? null : new BigDecimal(replaced),
                built == null ? null : new BigDecimal(built));
    }

    private static List<Finding> findings(BuildChecks checks) {
        Findings findings = new Findings();
        checks.addTo(findings);
        return findings.worstFirst();
    }
}
