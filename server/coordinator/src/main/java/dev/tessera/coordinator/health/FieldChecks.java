package dev.tessera.coordinator.health;

import dev.tessera.coordinator.cube.UnseenFields;
import dev.tessera.core.timeline.CubeState;

/** Names the fields that a cube reads and that its sources have never had. */
final class FieldChecks {
    private FieldChecks() {}

    static void addTo(Findings findings, CubeState cube, UnseenFields fields) {
        String unseen = String.join(" ", fields.describe(cube.id(), cube.model()));
        if (!unseen.isEmpty()) {
            findings.add(Finding.Kind.UNSEEN_FIELDS, Finding.Severity.WARNING, unseen, UnseenFields.CURE);
        }
    }
}
