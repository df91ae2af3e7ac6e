package dev.tessera.core.source;

import dev.tessera.core.timeline.Origin;

/** All that a query needs to read beyond stored data. */
public record Sources(SourceReader files, SourceReader topics, GlobalIds ids, SourceStates states) {
    public SourceReader reader(Origin origin) {
        return origin == Origin.BATCH ? files : topics;
    }
}
