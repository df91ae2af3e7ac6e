package dev.tessera.coordinator.cube;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.sql.expr.TextValues;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** Reads the range of a build, merge or rollback as users type it. */
public final class PeriodBounds {
    private PeriodBounds() {}

    /** A missing bound is no bound. Both must be where a period starts. */
    public static TimeRange parse(CubeModel model, @Nullable String from, @Nullable String to) {
        long start = from == null ? Long.MIN_VALUE : bound(model, "--from", from);
        long end = to == null ? Long.MAX_VALUE : bound(model, "--to", to);
        if (start >= end) {
            throw invalid("--to must be later than --from: a range includes its start but not its end");
        }
        return new TimeRange(start, end);
    }

    private static long bound(CubeModel model, String option, String text) {
        TimeSpec time = model.time();
        if (time == null) {
            throw invalid("Cube " + model.name() + " has no time, so " + option + " does not apply");
        }
        long micros;
        try {
            micros = Values.micros((LocalDateTime) TextValues.parse(text, DataType.TIMESTAMP, time.zone()));
        } catch (TesseraException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    option + " " + text + " is not a date such as 2024-03-01 or a time such as 2024-03-01T13:00:00",
                    e);
        }
        TimeRange period = model.periodOf(micros);
        if (period.from() != micros) {
            throw invalid(option + " " + text + " is inside a period: cube " + model.name() + " is built by the "
                    + time.period() + ", so use " + TimeRange.text(period.from()) + " or "
                    + TimeRange.text(period.to()));
        }
        return micros;
    }

    private static TesseraException invalid(String message) {
        return new TesseraException(ErrorCode.INVALID_REQUEST, message);
    }
}
