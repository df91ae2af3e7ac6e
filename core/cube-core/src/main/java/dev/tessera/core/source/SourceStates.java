package dev.tessera.core.source;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Holdings;
import dev.tessera.core.timeline.StreamCondition;
import java.time.Instant;

/** What the catalog knows of the sources of cubes. Every call is answered from memory. Safe for many threads. */
public interface SourceStates {
    /** For a cube that has a batch source. */
    Holdings holdings(CubeState cube);

    /** For a cube that has a stream. */
    StreamCondition stream(CubeState cube);

    /** For a cube that has a stream: this version of it has counted every event that the topic had by then. */
    Instant streamAsOf(CubeState cube);
}
