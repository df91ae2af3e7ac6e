package dev.tessera.query.exec;

import com.google.common.primitives.Ints;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Ranking;
import dev.tessera.query.plan.SortKey;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.Arrays;
import java.util.List;

/** Puts rows in the order of sort keys. */
final class Ordering {
    private Ordering() {}

    /** Takes a column of values for each key. Rows that tie on all keys share a rank. */
    static Ranking rank(ColumnBatch values, List<SortKey> keys) {
        int[][] ids = new int[keys.size()][];
        int[] cardinalities = new int[keys.size()];
        for (int key = 0; key < ids.length; key++) {
            Vector column = values.column(key);
            SortKey order = keys.get(key);
            Ranking ascending = Ranking.ofValues(column);
            int[] places = ascending.ranks();
            int last = ascending.count() + 1;
            for (int row = 0; row < places.length; row++) {
                if (column.isNull(row)) {
                    places[row] = order.nullsFirst() ? 0 : last;
                } else {
                    places[row] = order.descending() ? ascending.count() - places[row] : places[row] + 1;
                }
            }
            ids[key] = places;
            cardinalities[key] = last + 1;
        }
        return Ranking.ofIds(ids, cardinalities, values.size());
    }

    /** Compares two rows of batches without dictionaries, which start with a column for each key. */
    static int compare(ColumnBatch batch, int row, ColumnBatch other, int otherRow, List<SortKey> keys) {
        int order = 0;
        for (int key = 0; order == 0 && key < keys.size(); key++) {
            Vector left = batch.column(key);
            Vector right = other.column(key);
            if (left.isNull(row) || right.isNull(otherRow)) {
                order = Boolean.compare(left.isNull(row), right.isNull(otherRow));
                order = keys.get(key).nullsFirst() ? -order : order;
            } else {
                order = left instanceof BytesVector text
                        ? text.compare(row, (BytesVector) right, otherRow)
                        : Long.compare(((LongVector) left).values()[row], ((LongVector) right).values()[otherRow]);
                order = keys.get(key).descending() ? -order : order;
            }
        }
        return order;
    }

    /** Rows in order, and at the same places their ranks. */
    record Sorted(int[] rows, int[] ranks) {}

    static Sorted sort(ColumnBatch values, List<SortKey> keys, int threads, Workers workers) {
        if (threads == 1 || keys.isEmpty()) {
            Ranking ranking = rank(values, keys);
            int[] rows = ranking.sortedRows();
            return new Sorted(rows, Rows.select(ranking.ranks(), rows, rows.length));
        }
        int[][] rows = KeyRanges.of(values, keys, threads, workers);
        int[][] ranks = new int[threads][];
        workers.run(threads, threads, (range, worker) -> {
            Sorted own = sort(values.select(rows[range], rows[range].length), keys, 1, workers);
            rows[range] = Rows.select(rows[range], own.rows(), own.rows().length);
            ranks[range] = own.ranks();
        });
        int before = 0;
        for (int[] own : ranks) {
            for (int row = 0; row < own.length; row++) {
                own[row] += before;
            }
            before = own.length == 0 ? before : own[own.length - 1] + 1;
        }
        return new Sorted(Ints.concat(rows), Ints.concat(ranks));
    }

    /** The first rows in order, or all if there are fewer. */
    static int[] first(ColumnBatch values, List<SortKey> keys, long wanted) {
        int[] rows;
        if (wanted < values.size() / 2 && !values.column(0).type().storedAsBytes()) {
            int[] contenders = contenders((LongVector) values.column(0).flatten(), keys.get(0), (int) wanted);
            int[] order =
                    rank(values.select(contenders, contenders.length), keys).sortedRows();
            rows = Rows.select(contenders, order, order.length);
        } else {
            rows = rank(values, keys).sortedRows();
        }
        return rows.length <= wanted ? rows : Arrays.copyOf(rows, (int) wanted);
    }

    /** The rows that the leading key alone does not rule out. */
    private static int[] contenders(LongVector leading, SortKey key, int wanted) {
        long[] merits = new long[leading.size()];
        long nullMerit = key.nullsFirst() ? Long.MAX_VALUE : Long.MIN_VALUE;
        long flip = key.descending() ? 0 : -1;
        LongHeapPriorityQueue best = new LongHeapPriorityQueue(wanted + 1);
        long threshold = Long.MIN_VALUE;
        for (int row = 0; row < merits.length; row++) {
            merits[row] = leading.isNull(row) ? nullMerit : leading.values()[row] ^ flip;
            if (merits[row] > threshold) {
                best.enqueue(merits[row]);
                if (best.size() == wanted) {
                    threshold = best.dequeueLong();
                }
            }
        }
        int[] rows = new int[merits.length];
        int count = 0;
        for (int row = 0; row < merits.length; row++) {
            if (merits[row] >= threshold) {
                rows[count++] = row;
            }
        }
        return Arrays.copyOf(rows, count);
    }
}
