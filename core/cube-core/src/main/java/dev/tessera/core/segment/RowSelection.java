package dev.tessera.core.segment;

import dev.tessera.core.column.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a block, which lie from {@code from} up to {@code to}.
 *
 * @param rows ascending, the first {@code count} of them; null for the whole stretch
 */
record RowSelection(int from, int to, int @Nullable [] rows, int count) {
    static RowSelection stretch(int from, int to) {
        return new RowSelection(from, to, null, to - from);
    }

    /** There must be a row. */
    static RowSelection of(int[] rows, int count) {
        int to = rows[count - 1] + 1;
        return to - rows[0] == count ? stretch(rows[0], to) : new RowSelection(rows[0], to, rows, count);
    }

    /** Some of these rows, by their ascending places here; null if none. It takes the array over. */
    @Nullable
    RowSelection retain(int[] places, int kept) {
        if (kept == count) {
            return this;
        }
        if (rows != null) {
            for (int i = 0; i < kept; i++) {
                places[i] = rows[places[i]];
            }
        } else if (from > 0) {
            for (int i = 0; i < kept; i++) {
                places[i] += from;
            }
        }
        return kept == 0 ? null : of(places, kept);
    }

    /** These rows, out of the ids of all rows from {@code first} on. */
    int[] outOf(int[] ids, int first) {
        if (rows == null) {
            return first == from && ids.length == count ? ids : Arrays.copyOfRange(ids, from - first, to - first);
        }
        int[] picked = new int[count];
        for (int i = 0; i < picked.length; i++) {
            picked[i] = ids[rows[i] - first];
        }
        return picked;
    }

    /** These rows, out of a vector of the whole stretch. */
    Vector outOf(Vector stretch) {
        return rows == null
                ? stretch
                : stretch.select(
                        Arrays.stream(rows, 0, count).map(row -> row - from).toArray(), count);
    }
}
