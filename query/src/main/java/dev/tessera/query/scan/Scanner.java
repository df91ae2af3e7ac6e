package dev.tessera.query.scan;

import dev.tessera.core.segment.SegmentSource;

/** The way from plans to stored data, with what is worth remembering between queries. Safe for many threads. */
public final class Scanner {
    private final SegmentSource segments;
    private final SharedDictionaries dictionaries = new SharedDictionaries();

    private final DictionaryMatches matches = new DictionaryMatches();

    public Scanner(SegmentSource segments) {
        this.segments = segments;
    }

    SegmentSource segments() {
        return segments;
    }

    DictionaryMatches matches() {
        return matches;
    }

    SharedDictionaries dictionaries() {
        return dictionaries;
    }
}
