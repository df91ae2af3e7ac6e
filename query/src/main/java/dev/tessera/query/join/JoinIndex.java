package dev.tessera.query.join;

import dev.tessera.core.column.ColumnBatch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a build side that have a key. The rows of one key are chained in their order. Safe for many threads. */
public final class JoinIndex {
    /** What building it takes at most, besides a copy of keys that are not numbers. */
    public static final int BYTES_PER_ROW = 32;

    public static final int MAX_ROWS = 1 << 28;

    private final KeyCodes codes;
    private final Slots slots;
    /** For each row, the next of its key, or -1. Null if no key has two rows. */
    private final int @Nullable [] next;

    private final int keyCount;
    private final int rowCount;

    /**
     * Indexes flat columns of longs, or any of bytes, in so many tasks at a time.
     *
     * @param only the rows to index; null for all
     * @param spareBytes how much more than {@link #BYTES_PER_ROW} it may take to be faster
     */
    public JoinIndex(
            ColumnBatch keys,
            boolean[] nullsMatch,
            boolean @Nullable [] only,
            long spareBytes,
            int threads,
            Tasks tasks) {
        this.codes = new KeyCodes(keys, nullsMatch);
        long[] built = codes.built();
        for (int row = 0; only != null && row < built.length; row++) {
            built[row] = only[row] ? built[row] : -1;
        }
        this.slots = Slots.of(built, codes.range(), spareBytes);
        int[] slotOfRow = new int[built.length];
        int step = ColumnBatch.TARGET_SIZE;
        tasks.run(
                (built.length + step - 1) / step,
                task -> slots.assign(built, task * step, Math.min(built.length, (task + 1) * step), slotOfRow));
        int[] links = new int[built.length];
        int[] keyCounts = new int[threads];
        int[] rowCounts = new int[threads];
        tasks.run(threads, task -> link(slotOfRow, links, task, keyCounts, rowCounts));
        this.keyCount = Arrays.stream(keyCounts).sum();
        this.rowCount = Arrays.stream(rowCounts).sum();
        this.next = keyCount == rowCount ? null : links;
    }

    /** For each key its first row, or -1. */
    public int[] find(ColumnBatch keys) {
        int[] found = slots.find(codes.of(keys));
        int[] rows = slots.rows;
        for (int row = 0; row < found.length; row++) {
            found[row] = rows[found[row]] - 1;
        }
        return found;
    }

    /** The next row with the same key, or -1. */
    public int next(int row) {
        return next == null ? -1 : next[row];
    }

    public boolean unique() {
        return next == null;
    }

    public boolean isEmpty() {
        return rowCount == 0;
    }

    /** On average, and at least 1. */
    public int rowsPerKey() {
        return Math.max(1, rowCount / Math.max(1, keyCount));
    }

    public long memoryBytes() {
        return codes.memoryBytes() + slots.memoryBytes() + (next == null ? 0 : 4L * next.length);
    }

    /** Chains the rows of one task's share of the slots, which no other task writes to. */
    private void link(int[] slotOfRow, int[] links, int task, int[] keyCounts, int[] rowCounts) {
        int[] rows = slots.rows;
        int from = (int) ((long) slots.none() * task / keyCounts.length);
        int to = (int) ((long) slots.none() * (task + 1) / keyCounts.length);
        Arrays.fill(rows, from, to, 0);
        int keys = 0;
        int linked = 0;
        for (int row = links.length - 1; row >= 0; row--) {
            int slot = slotOfRow[row];
            if (slot >= from && slot < to) {
                int later = rows[slot] - 1;
                links[row] = later;
                rows[slot] = row + 1;
                keys += later >>> 31;
                linked++;
            }
        }
        keyCounts[task] = keys;
        rowCounts[task] = linked;
    }
}
