package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.query.plan.SortKey;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Drops the rows that cannot be among the first few in an order, because as many better ones have been seen. For one thread. */
final class TopRows {
    private final List<SortKey> keys;
    private final UnaryOperator<ColumnBatch> keyValues;
    private final int wanted;

    /** The keys of the best rows so far, in order. */
    private @Nullable ColumnBatch best;

    TopRows(List<SortKey> keys, UnaryOperator<ColumnBatch> keyValues, int wanted) {
        this.keys = keys;
        this.keyValues = keyValues;
        this.wanted = wanted;
    }

    ColumnBatch prune(ColumnBatch batch) {
        ColumnBatch values = keyValues.apply(batch).flatten();
        int[] rows = best == null || best.size() < wanted ? Rows.range(0, batch.size()) : notAfter(values, best);
        if (rows.length > 0) {
            int[] first = Ordering.first(values.select(rows, rows.length), keys, wanted);
            rows = Rows.select(rows, first, first.length);
            ColumnBatch kept = values.select(rows, rows.length);
            ColumnBatch both = best == null ? kept : ColumnBatch.concat(List.of(best, kept));
            int[] order = Ordering.first(both, keys, wanted);
            best = both.select(order, order.length);
        }
        return batch.select(rows, rows.length);
    }

    /** Ties stay, since a worker does not always meet rows in their order. */
    private int[] notAfter(ColumnBatch values, ColumnBatch bounds) {
        int last = bounds.size() - 1;
        int[] rows = new int[values.size()];
        int count = 0;
        if (values.column(0) instanceof LongVector leading
                && leading.nulls() == null
                && !bounds.column(0).isNull(last)) {
            long flip = keys.get(0).descending() ? -1 : 0;
            long bound = ((LongVector) bounds.column(0)).values()[last] ^ flip;
            for (int row = 0; row < rows.length; row++) {
                if ((leading.values()[row] ^ flip) <= bound && Ordering.compare(values, row, bounds, last, keys) <= 0) {
                    rows[count++] = row;
                }
            }
        } else {
            for (int row = 0; row < rows.length; row++) {
                if (Ordering.compare(values, row, bounds, last, keys) <= 0) {
                    rows[count++] = row;
                }
            }
        }
        return Arrays.copyOf(rows, count);
    }
}
