package dev.tessera.core.source;

import java.util.Map;

/**
 * Reads one kind of source for queries, and gives the values that a build or a stream would. A source that cannot be reached
 * and a row that cannot be read are errors. Safe for many threads.
 */
public interface SourceReader {
    /** Finds the splits that may have rows of a request. */
    SplitListing list(SourceRequest request);

    /**
     * Exactly the request's rows in one split, except that it may leave out rows whose keys a join has no partner for.
     *
     * @param keys by the place of a column among the request's
     */
    SourceRows open(SourceRequest request, SourceSplit split, Map<Integer, KeyFilter> keys);
}
