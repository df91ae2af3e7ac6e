package dev.tessera.service.metrics;

import dev.tessera.coordinator.health.CubeHealth;
import dev.tessera.core.timeline.CubeState;
import io.micrometer.core.instrument.Tags;

/** Which cube a series is about. It goes by name, so a rebuilt cube carries on the series of the old one. */
record CubeLabel(String project, String cube) {
    static final String PROJECT = "project";

    /** For the queries of a project that read no cube. */
    static final String NO_CUBE = "";

    static CubeLabel of(CubeState cube) {
        return new CubeLabel(cube.model().project(), cube.name());
    }

    Tags tags() {
        return Tags.of(PROJECT, project, "cube", cube);
    }

    static CubeLabel of(CubeHealth cube) {
        return new CubeLabel(cube.project(), cube.cube());
    }
}
