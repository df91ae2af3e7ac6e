package dev.tessera.query.scan;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.core.timeline.StreamState;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;

/** Says that an answer is old because its cube's stream does not run. */
final class StreamWarning {
    private StreamWarning() {}

    /** A user who sees only some rows may not inspect the stream, and is told only its state. */
    static Optional<String> of(CubeState cube, StreamCondition stream, boolean hidesRows) {
        if (stream.state() == StreamState.RUNNING) {
            return Optional.empty();
        }
        String warning = "The data of cube " + cube.name() + " may be old: its stream "
                + (stream.state() == StreamState.FAILED ? "has " : "is ") + stream.state();
        if (hidesRows) {
            return Optional.of(warning + ".");
        }
        String since = cube.timeline().visible().stream()
                .flatMap(slice -> slice.portions().stream())
                .filter(portion -> portion.origin() == Origin.STREAM)
                .map(Portion::publishedAt)
                .max(Comparator.naturalOrder())
                .map(last -> ", and last added events at " + last.truncatedTo(ChronoUnit.SECONDS))
                .orElse("");
        return Optional.of(warning + since + "." + (stream.reason() == null ? "" : " " + stream.reason()));
    }
}
