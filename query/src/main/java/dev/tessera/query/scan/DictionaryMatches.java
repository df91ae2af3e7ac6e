package dev.tessera.query.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tessera.core.model.Expr;
import dev.tessera.core.segment.Part;
import java.util.BitSet;

/** Remembers which entries of large dictionaries pass conditions that take more than a binary search. Safe for many threads. */
final class DictionaryMatches {
    private static final int MIN_ENTRIES = 4096;
    private static final int CONDITIONS_PER_PART = 16;

    private final Cache<Part, Cache<Key, BitSet>> parts = Caffeine.newBuilder()
            .weakKeys()
            .softValues()
            .executor(Runnable::run)
            .build();

    private record Key(int dimension, Expr condition) {}

    /** The caller must not change the set. */
    BitSet ids(DictionaryFilter filter, Part part, int dimension) {
        if (filter.searches() || part.schema().dimensions().get(dimension).cardinality() < MIN_ENTRIES) {
            return filter.ids(part.dictionary(dimension));
        }
        Cache<Key, BitSet> known = parts.get(
                part,
                unused -> Caffeine.newBuilder()
                        .maximumSize(CONDITIONS_PER_PART)
                        .executor(Runnable::run)
                        .build());
        Key key = new Key(dimension, filter.condition());
        // Evaluated outside the cache's lock, where a query that waits could not be cancelled.
        BitSet ids = known.getIfPresent(key);
        if (ids == null) {
            ids = filter.ids(part.dictionary(dimension));
            known.put(key, ids);
        }
        return ids;
    }
}
