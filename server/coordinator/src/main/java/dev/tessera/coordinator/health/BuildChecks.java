package dev.tessera.coordinator.health;

import static dev.tessera.coordinator.health.Findings.command;
import static dev.tessera.coordinator.health.Findings.percent;
import static dev.tessera.coordinator.health.Findings.ranges;
import static java.util.Objects.requireNonNull;

import dev.tessera.batch.Reconciliation;
import dev.tessera.coordinator.build.BuildReport;
import dev.tessera.coordinator.health.Finding.Kind;
import dev.tessera.coordinator.health.Finding.Severity;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a cube's latest builds tell of its health. */
final class BuildChecks {
    /** How long a build's difference from what it replaced stays of interest. */
    static final Duration DRIFT_WINDOW = Duration.ofDays(7);

    private static final double MUCH_DRIFT = 0.01;

    private final CubeState cube;
    private final List<TimeRange> heldBack;
    private final @Nullable Drift worst;

    private record Drift(TimeRange period, String figure, double share) {}

    BuildChecks(CubeState cube, List<BuildReport> reports) {
        this.cube = cube;
        this.heldBack = reports.stream()
                .filter(report -> !report.published()
                        && !cube.timeline().visible(report.period()).isEmpty())
                .map(BuildReport::period)
                .toList();
        this.worst = reports.stream()
                .filter(report -> report.published() && stillVisible(cube, report))
                .flatMap(report -> report.reconciliation().values().stream()
                        // What was lost or damaged has no sum to differ from.
                        .filter(value -> value.replaced() != null)
                        .map(value -> new Drift(report.period(), value.name(), difference(value))))
                .max(Comparator.comparingDouble(Drift::share))
                .orElse(null);
    }

    @Nullable
    Double drift() {
        return worst == null ? null : worst.share();
    }

    List<TimeRange> heldBack() {
        return heldBack;
    }

    void addTo(Findings findings) {
        if (!heldBack.isEmpty()) {
            findings.add(
                    Kind.HELD_BACK,
                    Severity.CRITICAL,
                    "The build of " + ranges(heldBack) + " had too few rows, and was not published.",
                    "Build it again once the source is whole. If the source is right, run "
                            + command("build", cube, heldBack.get(0), "--force") + ".");
        }
        if (worst != null && worst.share() >= MUCH_DRIFT) {
            findings.add(
                    Kind.DRIFT,
                    Severity.WARNING,
                    "The build of " + ranges(List.of(worst.period())) + " differs from what it replaced by "
                            + percent(worst.share()) + " in " + worst.figure() + ".",
                    "Read " + command("reconciliation", cube, TimeRange.ALL)
                            + ", and find out which source lost or repeated rows. "
                            + command("rollback", cube, worst.period()) + " takes the build back.");
        }
    }

    private static boolean stillVisible(CubeState cube, BuildReport report) {
        return cube.timeline().visible(report.period()).stream()
                .flatMap(slice -> slice.portions().stream())
                .anyMatch(portion -> portion.origin() == Origin.BATCH && portion.version() == report.version());
    }

    /** As a share of the larger side. */
    private static double difference(Reconciliation.Value value) {
        double replaced = requireNonNull(value.replaced()).doubleValue();
        double built = value.built() == null ? 0 : value.built().doubleValue();
        return replaced == built ? 0 : Math.abs(built - replaced) / Math.max(Math.abs(built), Math.abs(replaced));
    }
}
