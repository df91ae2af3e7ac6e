package dev.tessera.coordinator.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tessera.coordinator.CubeStates;
import dev.tessera.coordinator.health.Finding.Kind;
import dev.tessera.coordinator.health.Finding.Severity;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.realtime.StreamStatus;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamChecksTest {
    private final CubeState cube = CubeStates.cube(CubeStates.model(CubeStates.STREAM, ""));

    @ParameterizedTest
    @CsvSource({
        "FAILED, no topic, CRITICAL, The stream has failed: no topic",
        "STOPPED, , WARNING, The stream is stopped.",
        "STALLED, disk full, WARNING, The stream is stalled: disk full",
        "RUNNING, no answer, WARNING, The stream has a problem: no answer"
    })
    void aStreamThatIsNotWellSaysWhy(StreamState state, String error, Severity severity, String message) {
        assertThat(findings(new StreamStatus(state, error, 10, 0, 0, 0, null), null))
                .extracting(Finding::severity, Finding::message)
                .containsExactly(tuple(severity, message));
    }

    @ParameterizedTest
    @CsvSource({"10000, , false", "10001, , true", "10001, 100, true", "60000, 1000, false", "60001, 1000, true"})
    void lagIsAFindingPastTenThousandRecordsAndAMinuteOfTraffic(long lag, Double perSecond, boolean found) {
        assertThat(findings(new StreamStatus(StreamState.RUNNING, null, 10, 0, 0, 0, lag), perSecond))
                .extracting(Finding::kind)
                .isEqualTo(found ? List.of(Kind.LAG) : List.of());
    }

    @ParameterizedTest
    @CsvSource({"490, 500, 10, WARNING, 10 records (1.0%)", "499, 500, 1, NOTE, 1 record (0.1%)"})
    void rejectsAreAShareOfAllRecordsRead(
            long accepted, long filtered, long rejected, Severity severity, String share) {
        assertThat(findings(new StreamStatus(StreamState.RUNNING, null, accepted, filtered, rejected, 0, 0L), null))
                .extracting(Finding::severity, Finding::message)
                .containsExactly(tuple(severity, "The stream has rejected " + share + "."));
    }

    private List<Finding> findings(StreamStatus status, Double perSecond) {
        Findings findings = new Findings();
        StreamChecks.addTo(findings, cube, new StreamWatch.Reading(status, perSecond));
        return findings.worstFirst();
    }
}
