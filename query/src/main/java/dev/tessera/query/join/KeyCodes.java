package dev.tessera.query.join;

import com.google.common.math.LongMath;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Grouper;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the key columns of a row into one code, which only equal keys share. Numbers are packed as digits: if the build side
 * has years 2020 to 2024 and months 1 to 12, the code is {@code (year - 2020) * 12 + month - 1}. Other keys are numbered by a
 * {@link Grouper}. A key that cannot match has the code -1. Safe for many threads.
 */
final class KeyCodes {
    private final List<KeySpan> spans = new ArrayList<>();
    private final @Nullable Grouper grouper;
    private long[] built;
    private final long range;

    KeyCodes(ColumnBatch keys, boolean[] nullsMatch) {
        long product = 1;
        for (int key = 0; key < nullsMatch.length && product < Long.MAX_VALUE; key++) {
            if (keys.column(key) instanceof LongVector numbers && !(nullsMatch[key] && Keys.hasNull(numbers))) {
                spans.add(KeySpan.of(numbers));
                product = LongMath.saturatedMultiply(product, spans.get(key).width());
            } else {
                product = Long.MAX_VALUE;
            }
        }
        if (product < Long.MAX_VALUE) {
            this.grouper = null;
            this.range = product;
            this.built = packed(keys);
            return;
        }
        this.grouper = new Grouper(keys.columns().stream().map(Vector::type).toList());
        this.built = widened(grouper.assign(keys));
        this.range = grouper.groupCount();
        for (int key = 0; key < nullsMatch.length; key++) {
            if (!nullsMatch[key]) {
                ruleOutNulls(keys.column(key), built);
            }
        }
    }

    /** Every code is below this. */
    long range() {
        return range;
    }

    /** The codes of the build side's rows. Only the first call gets them. */
    long[] takeBuilt() {
        long[] taken = built;
        built = new long[0];
        return taken;
    }

    long[] of(ColumnBatch keys) {
        return grouper == null ? packed(keys) : widened(grouper.find(keys));
    }

    long memoryBytes() {
        return grouper == null ? 0 : grouper.memoryBytes();
    }

    private long[] packed(ColumnBatch keys) {
        long[] codes = new long[keys.size()];
        for (int key = 0; key < spans.size(); key++) {
            LongVector column = (LongVector) keys.column(key).flatten();
            long[] values = column.values();
            long min = spans.get(key).min();
            long width = spans.get(key).width();
            for (int row = 0; row < codes.length; row++) {
                long digit = values[row] - min;
                long outside = (codes[row] | digit | (width - 1 - digit)) >> 63;
                codes[row] = (codes[row] * width + digit) | outside;
            }
            ruleOutNulls(column, codes);
        }
        return codes;
    }

    private static void ruleOutNulls(Vector column, long[] codes) {
        if (Keys.hasNull(column)) {
            for (int row = 0; row < codes.length; row++) {
                codes[row] = column.isNull(row) ? -1 : codes[row];
            }
        }
    }

    private static long[] widened(int[] groups) {
        long[] codes = new long[groups.length];
        for (int row = 0; row < codes.length; row++) {
            codes[row] = groups[row];
        }
        return codes;
    }
}
