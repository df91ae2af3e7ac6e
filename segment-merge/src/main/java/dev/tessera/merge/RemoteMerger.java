package dev.tessera.merge;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import java.util.List;
import java.util.Optional;

/** Somewhere else to write a merge's shards. */
public interface RemoteMerger {
    /** Their parts, durable and in order; nothing if they are better written in this process. */
    Optional<List<PartRef>> write(CubeState cube, List<MergeShard> shards);
}
