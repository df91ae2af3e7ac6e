package dev.tessera.core.source;

import java.util.List;

/**
 * Estimates for ordering joins. No answer depends on them.
 *
 * @param rows those of the table, or of the periods that are read
 * @param matchingRows those that pass the scan's filter
 * @param columns one for each column that the scan gives, before its filter
 */
public record TableStatistics(long rows, long matchingRows, List<ColumnStatistics> columns) {
    /** {@code bytes} is the mean size of a value. */
    public record ColumnStatistics(long distinctValues, int bytes) {}
}
