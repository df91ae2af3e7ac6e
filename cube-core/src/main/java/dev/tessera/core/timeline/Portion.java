package dev.tessera.core.timeline;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * What one segment holds of one period: the unit that is shadowed, rolled back and dropped. Merging keeps portions
 * apart, so it never changes what is visible.
 *
 * @param rows accepted source rows
 * @param misses by join alias, the rows that found no partner; an inner join dropped them. Zeros are left out.
 * @param version the cube version that first published the data, or the latest such among merged stream data
 * @param publishedAt when that was
 * @param shadowsThrough for a batch portion, the last version whose stream data it replaces
 * @param settled for a batch portion, whether what it replaced has been dropped
 */
public record Portion(
        @JsonProperty("period") TimeRange period,
        @JsonProperty("origin") Origin origin,
        @JsonProperty("rows") long rows,
        @JsonProperty("misses") Map<String, Long> misses,
        @JsonProperty("version") long version,
        @JsonProperty("published_at") Instant publishedAt,
        @JsonProperty("shadows_through") long shadowsThrough,
        @JsonProperty("settled") boolean settled) {
    /** The version of a portion that the catalog has yet to stamp. */
    public static final long UNPUBLISHED = 0;

    public static Portion unpublished(TimeRange period, Origin origin, long rows, Map<String, Long> misses) {
        return new Portion(period, origin, rows, misses, UNPUBLISHED, Instant.EPOCH, Long.MAX_VALUE, false);
    }

    public Portion published(long newVersion, Instant now) {
        return version == UNPUBLISHED
                ? new Portion(period, origin, rows, misses, newVersion, now, shadowsThrough, settled)
                : this;
    }

    /** This batch portion, leaving stream data committed after a version visible beside it. */
    public Portion shadowingThrough(long lastVersion) {
        return new Portion(period, origin, rows, misses, version, publishedAt, lastVersion, settled);
    }

    /** Whether this batch portion, were it the latest of its period, would hide another portion of that period. */
    public boolean shadows(Portion other) {
        return other.origin == Origin.BATCH ? other.version < version : other.version <= shadowsThrough;
    }

    public Portion settle() {
        return new Portion(period, origin, rows, misses, version, publishedAt, shadowsThrough, true);
    }

    /** Whether the grace period, in which it can be rolled back, is over. */
    public boolean pastGrace(Lifecycle lifecycle, Instant now) {
        return settled || !publishedAt.plus(lifecycle.grace()).isAfter(now);
    }

    /** This and another portion of the same period and origin as one. */
    public Portion plus(Portion other) {
        checkArgument(period.equals(other.period) && origin == other.origin, "only like portions add up");
        Map<String, Long> allMisses = new TreeMap<>(misses);
        other.misses.forEach((alias, count) -> allMisses.merge(alias, count, Long::sum));
        Portion later = version >= other.version ? this : other;
        return new Portion(
                period,
                origin,
                rows + other.rows,
                allMisses,
                later.version,
                later.publishedAt,
                shadowsThrough,
                settled);
    }
}
