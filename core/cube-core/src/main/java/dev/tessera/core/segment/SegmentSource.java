package dev.tessera.core.segment;

import dev.tessera.core.model.Layout;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Slice;
import java.util.List;

/** Opens the data, realtime or immutable, that a cube has at one version. Safe for many threads. */
public interface SegmentSource {
    /**
     * Parts of one role that together hold exactly the rows of these slices. A part may stand for several deltas of one
     * period and one definition.
     */
    List<PartSlice> open(CubeState cube, List<Slice> slices, Layout.Role role);

    /** One file, such as a lookup snapshot. */
    Part open(PartRef part);
}
