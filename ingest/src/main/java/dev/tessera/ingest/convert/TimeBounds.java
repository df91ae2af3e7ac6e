package dev.tessera.ingest.convert;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.row.SourceColumn;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the least and greatest value that a file records for its time column into a range of wall-clock time. */
public final class TimeBounds {
    /** Wall-clock time runs backwards when daylight saving ends, by less than this. */
    private static final long SETBACK = 3 * 3600 * Values.MICROS_PER_SECOND;

    private TimeBounds() {}

    /** Takes the two values, as a {@link VectorConverter} would. Empty if they say nothing of the times between them. */
    public static Optional<TimeRange> of(
            SourceColumn column, Vector extremes, @Nullable ZoneId instantsIn, ZoneId zone) {
        boolean epoch =
                extremes.type().integral() && Times.epochDigits(column.mapping().format()) > 0;
        if ((!epoch && !extremes.type().temporal()) || !column.mapping().nulls().isEmpty()) {
            return Optional.empty();
        }
        SourceColumn asTimestamp = new SourceColumn(column.name(), DataType.TIMESTAMP, column.mapping());
        RowFailures failures = new RowFailures();
        long[] times = ((LongVector) new VectorConverter(asTimestamp, extremes.type(), instantsIn, zone)
                        .convert(extremes, failures::add))
                .values();
        ZoneId shiftedTo = epoch ? zone : instantsIn;
        long margin = shiftedTo == null || shiftedTo.getRules().isFixedOffset() ? 0 : SETBACK;
        return failures.isEmpty() && times[0] <= times[1]
                ? Optional.of(new TimeRange(times[0] - margin, times[1] + 1 + margin))
                : Optional.empty();
    }
}
