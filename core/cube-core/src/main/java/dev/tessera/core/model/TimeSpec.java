package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Values;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * The fact column (a date or timestamp) that places rows in time, how finely it is kept, and the unit of building.
 *
 * @param start in wall-clock microseconds, and on the grain; the table has no rows before it
 */
public record TimeSpec(
        @JsonProperty("column") Expr.Column column,
        @JsonProperty("zone") ZoneId zone,
        @JsonProperty("grain") Granularity grain,
        @JsonProperty("period") Granularity period,
        @JsonProperty("start") @Nullable Long start) {
    public TimeSpec(Expr.Column column, ZoneId zone, Granularity grain, Granularity period) {
        this(column, zone, grain, period, null);
    }

    /** Wall-clock microseconds for a physical value of the time column or of a time dimension. */
    public long micros(long value) {
        return column.type().kind() == DataType.Kind.DATE ? value * Values.MICROS_PER_DAY : value;
    }

    /** The first instant at which clocks show a time. */
    public Instant instant(long wallClock) {
        return Values.dateTime(wallClock).atZone(zone).toInstant();
    }

    public long wallClock(Instant instant) {
        return Values.micros(LocalDateTime.ofInstant(instant, zone));
    }
}
