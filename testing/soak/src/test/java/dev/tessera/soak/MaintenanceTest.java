package dev.tessera.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MaintenanceTest {
    @Test
    void faultsExcuseOutagesButNotDamageOrInternalErrors() {
        assertThat(List.of(
                        "error: Internal error: java.lang.NullPointerException",
                        "error: The Flink job failed: java.lang.IllegalStateException",
                        "error: Segment file a.part cannot be read: too short",
                        "error: A stored bitmap cannot be read: bad cookie",
                        "error: Dictionary file a.sst is damaged: bad block"))
                .allMatch(error -> Maintenance.failsSoak(error, false));
        assertThat(List.of("error: lost the connection to http://127.0.0.1:7070", "error: database or disk is full"))
                .noneMatch(error -> Maintenance.failsSoak(error, false))
                .allMatch(error -> Maintenance.failsSoak(error, true));
    }
}
