package dev.tessera.core.source;

import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import java.util.List;

/**
 * What a request would read.
 *
 * @param signature changes whenever the request's rows may have
 * @param asOf the splits hold every row that the source had by then
 * @param missing times of the request whose rows the source is known to have had, and has no longer
 */
public record SplitListing(
        List<SourceSplit> splits,
        TableStatistics statistics,
        String signature,
        Instant asOf,
        List<TimeRange> missing) {}
