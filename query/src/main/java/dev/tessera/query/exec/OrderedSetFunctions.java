package dev.tessera.query.exec;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.query.plan.WindowCall;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reduces the sorted values of each partition to one: an exact percentile, or joined text. NULLs are skipped. */
final class OrderedSetFunctions {
    private static final int MAX_CHARACTERS = 1 << 20;

    private final WindowCall.Reduced function;
    private final WindowRows.Runs partitions;
    private final Vector values;
    private final @Nullable Object option;
    private final Budget budget;

    /** For each row, and for the end, how many values come before it. */
    private final long[] before;

    OrderedSetFunctions(WindowCall.Reduced function, WindowRows rows, Execution execution) {
        this.function = function;
        this.partitions = rows.partitions();
        this.values = rows.evaluate(function.value());
        this.option = execution.constant(function.option());
        this.budget = execution.budget();
        this.before = new long[rows.size() + 1];
        long[] weights = ((LongVector) rows.evaluate(function.weight())).values();
        for (int row = 0; row < rows.size(); row++) {
            before[row + 1] = before[row] + (values.isNull(row) ? 0 : weights[row]);
        }
    }

    /** For each row, the result of its partition. */
    Vector values() {
        VectorBuilder results = new VectorBuilder(values.type(), partitions.starts().length);
        Budget.Reservation memory = budget.reserve();
        for (int start = 0; start < values.size(); start = partitions.end(start)) {
            int end = partitions.end(start);
            Object result = before[start] == before[end] ? null : reduce(start, end);
            if (result instanceof String text) {
                budget.check();
                memory.add((long) Character.BYTES * text.length());
            }
            results.appendValue(result);
        }
        return new DictionaryVector(results.build(), partitions.numbers(), values.size());
    }

    private Object reduce(int start, int end) {
        long count = before[end] - before[start];
        return switch (function.reduction()) {
            case STRING_AGG -> joined(start, end);
            case PERCENTILE_DISC -> {
                long rank = share(count).setScale(0, RoundingMode.CEILING).longValueExact();
                yield valueAt(start, end, Math.max(0, rank - 1));
            }
            case PERCENTILE_CONT -> {
                BigDecimal position = share(count - 1);
                double beyond = position.remainder(BigDecimal.ONE).doubleValue();
                double low = (Double) valueAt(start, end, position.longValue());
                double high = beyond == 0 ? low : (Double) valueAt(start, end, position.longValue() + 1);
                yield low == high ? low : low + (high - low) * beyond;
            }
        };
    }

    /** In decimal, where a tenth of 30 is no more than 3. */
    private BigDecimal share(long count) {
        return BigDecimal.valueOf(Aggregates.fraction(option)).multiply(BigDecimal.valueOf(count));
    }

    /** The value that has so many of its partition before it. */
    private Object valueAt(int start, int end, long index) {
        return requireNonNull(values.value(Searches.first(start, end, row -> before[row + 1] - before[start] > index)));
    }

    private String joined(int start, int end) {
        String separator = Objects.toString(option, "");
        StringBuilder text = new StringBuilder();
        for (int row = start; row < end; row++) {
            String piece = values.isNull(row) ? "" : separator + values.value(row);
            long times = piece.isEmpty() ? 0 : before[row + 1] - before[row];
            if (text.length() + (double) times * piece.length() > MAX_CHARACTERS + separator.length()) {
                throw new TesseraException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "STRING_AGG would make a text of over " + MAX_CHARACTERS
                                + " characters; add DISTINCT, or join fewer rows");
            }
            text.append(piece.repeat((int) times));
        }
        return text.substring(separator.length());
    }
}
