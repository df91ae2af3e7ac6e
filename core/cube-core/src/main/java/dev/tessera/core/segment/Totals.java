package dev.tessera.core.segment;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.aggregate.AggregateProperty;
import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Measure;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The grand total of an additive measure over stored parts. */
public final class Totals {
    private Totals() {}

    /** Null for a sum of no values, and for a double that is not finite. Every part must hold the measure. */
    public static @Nullable BigDecimal of(List<PartSlice> parts, Measure measure) {
        Aggregator aggregator = measure.function().newAggregator();
        for (PartSlice part : parts) {
            int[] states = {part.part().schema().measureIndex(measure.fingerprint())};
            part.scan(List.of(), new int[0], states)
                    .iterator()
                    .forEachRemaining(cells -> aggregator.merge(
                            new int[cells.rows()], cells.states().get(0), 1));
        }
        // The state, since a total may outgrow the measure's result type.
        Object total = aggregator.states(1).value(0);
        if (total == null || (total instanceof Double inexact && !Double.isFinite(inexact))) {
            return null;
        }
        return new BigDecimal(total.toString())
                .movePointLeft(measure.function().resultType().scale());
    }

    /** Sums of integers are kept in 128 bits, which no number of rows fills. */
    public static boolean canOverflow(Measure measure) {
        return measure.aggregate().has(AggregateProperty.ADDITIVE)
                && measure.function().resultType().kind() == DataType.Kind.DECIMAL;
    }

    public static boolean overflows(@Nullable BigDecimal total, Measure measure) {
        return total != null && canOverflow(measure) && total.precision() > DataType.MAX_PRECISION;
    }

    /** As {@link #of}, but fails if the total overflows. The message says that the parts cover {@code range}. */
    public static @Nullable BigDecimal checked(List<PartSlice> parts, Measure measure, String range) {
        BigDecimal total = of(parts, measure);
        if (overflows(total, measure)) {
            throw new TesseraException(
                    ErrorCode.OVERFLOW,
                    "Numeric overflow: " + measure.name() + " of " + range + " has more than 38 digits");
        }
        return total;
    }
}
