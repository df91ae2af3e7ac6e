package dev.tessera.http.kylin;

import dev.tessera.coordinator.cube.PeriodBounds;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Granularity;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.http.Call;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the {@code startTime} and {@code endTime} of Kylin's build call. */
final class BuildRange {
    /** Kylin's clients say "no end" with any huge number. */
    private static final long NO_END_MILLIS =
            Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

    private BuildRange() {}

    /** {@code lastEnd} is what a start of 0 stands for: the end of the last segment, if the call appends to one. */
    static TimeRange of(CubeModel model, long startMillis, long endMillis, OptionalLong lastEnd) {
        TimeRange range = PeriodBounds.parse(model, bound(model, startMillis), bound(model, endMillis));
        if (model.time() == null || startMillis != 0 || lastEnd.isEmpty()) {
            return range;
        }
        if (lastEnd.getAsLong() >= range.to()) {
            throw Call.invalid(
                    "startTime 0 means the end of the last segment, which is " + TimeRange.text(lastEnd.getAsLong())
                            + " and not before endTime. To build a range again, give its startTime or use REFRESH",
                    null);
        }
        return new TimeRange(lastEnd.getAsLong(), range.to());
    }

    /**
     * Kylin's milliseconds are wall-clock time read as GMT, whatever the cube's zone. It cuts them to the day for a
     * date column, and ignores them for a cube without time.
     */
    private static @Nullable String bound(CubeModel model, long millis) {
        TimeSpec time = model.time();
        if (time == null || millis == 0 || millis >= NO_END_MILLIS) {
            return null;
        }
        long micros = TimeUnit.MILLISECONDS.toMicros(millis);
        return TimeRange.text(time.column().type().equals(DataType.DATE) ? Granularity.DAY.floor(micros) : micros);
    }
}
