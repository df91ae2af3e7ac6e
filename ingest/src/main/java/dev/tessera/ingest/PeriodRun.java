package dev.tessera.ingest;

import dev.tessera.core.model.Layout;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.TrueTimes;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one period between two drains of a pipeline.
 *
 * @param rows accepted source rows
 * @param misses by join alias, the rows that found no partner; zeros are left out
 * @param trueTimes null if the cube has no time, or there are no rows
 * @param parts for each layout, the bytes of a part with the base cuboid; none when there are no rows
 */
public record PeriodRun(
        TimeRange period,
        long rows,
        Map<String, Long> misses,
        @Nullable TrueTimes trueTimes,
        Map<Layout.Role, byte[]> parts)
        implements Serializable {}
