package dev.tessera.query.scan;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tessera.core.segment.SegmentSource;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Timeline;

/** The way from plans to stored data, with what is worth remembering between queries. Safe for many threads. */
public final class Scanner {
    private final SegmentSource segments;
    private final SharedDictionaries dictionaries = new SharedDictionaries();
    private final LoadingCache<Timeline, Coverage> coverages =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(Coverage::of);

    public Scanner(SegmentSource segments) {
        this.segments = segments;
    }

    SegmentSource segments() {
        return segments;
    }

    SharedDictionaries dictionaries() {
        return dictionaries;
    }

    Coverage coverage(CubeState cube) {
        return coverages.get(cube.timeline());
    }
}
