package dev.tessera.query.join;

import dev.tessera.core.column.ColumnBatch;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a build side that have a key. A key leads to its first entry, and the entries of one key lie side
 * by side, in the order of their rows. If all keys differ, an entry is just its row. Safe for many threads. */
public final class JoinIndex {
    /** What building it takes at most, besides a copy of keys that are not numbers. */
    public static final int BYTES_PER_ROW = 32;

    public static final int MAX_ROWS = 1 << 28;

    private final KeyCodes codes;
    private final Slots slots;
    /** The row of each entry, with the sign bit set in the last of a key. Null if no key has two rows. */
    private final int @Nullable [] entries;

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
        long[] built = codes.takeBuilt();
        for (int row = 0; only != null && row < built.length; row++) {
            built[row] = only[row] ? built[row] : -1;
        }
        this.slots = Slots.of(built, codes.range(), spareBytes);
        int[] slotOfRow = new int[built.length];
        int step = ColumnBatch.TARGET_SIZE;
        tasks.run(
                (built.length + step - 1) / step,
                task -> slots.assign(built, task * step, Math.min(built.length, (task + 1) * step), slotOfRow));
        List<Share> shares = IntStream.range(0, threads)
                .mapToObj(share -> new Share(slotOfRow, share, threads))
                .toList();
        tasks.run(threads, task -> shares.get(task).enterRows());
        this.keyCount = shares.stream().mapToInt(share -> share.keyCount).sum();
        this.rowCount = shares.stream().mapToInt(share -> share.rowCount).sum();
        int[] grouped = keyCount == rowCount ? null : new int[rowCount];
        if (grouped != null) {
            tasks.run(
                    threads,
                    task -> shares.get(task)
                            .group(
                                    grouped,
                                    shares.stream()
                                            .limit(task)
                                            .mapToInt(share -> share.rowCount)
                                            .sum()));
            slots.renumber(grouped);
        }
        this.entries = grouped;
    }

    /** For each key its first entry, or -1. */
    public int[] find(ColumnBatch keys) {
        int[] found = slots.find(codes.of(keys));
        int[] rows = slots.rows;
        for (int row = 0; row < found.length; row++) {
            found[row] = rows[found[row]] - 1;
        }
        return found;
    }

    public int row(int entry) {
        return entries == null ? entry : entries[entry] & Integer.MAX_VALUE;
    }

    /** The next entry of the same key, or -1. */
    public int next(int entry) {
        return entries == null ? -1 : (entry + 1) | (entries[entry] >> 31);
    }

    public boolean unique() {
        return entries == null;
    }

    public boolean isEmpty() {
        return rowCount == 0;
    }

    /** On average, and at least 1. */
    public int rowsPerKey() {
        return Math.max(1, rowCount / Math.max(1, keyCount));
    }

    public long memoryBytes() {
        return codes.memoryBytes() + slots.memoryBytes() + (entries == null ? 0 : 4L * entries.length);
    }

    /** Some of the slots, which one task fills and no other writes to. */
    private final class Share {
        private final int[] slotOfRow;
        private final int from;
        private final int to;
        private int keyCount;
        private int rowCount;

        Share(int[] slotOfRow, int number, int count) {
            this.slotOfRow = slotOfRow;
            this.from = (int) ((long) slots.none() * number / count);
            this.to = (int) ((long) slots.none() * (number + 1) / count);
        }

        /** This is all there is to do if the keys turn out to differ. */
        void enterRows() {
            int[] held = slots.rows;
            Arrays.fill(held, from, to, 0);
            int keys = 0;
            int rows = 0;
            for (int row = 0; row < slotOfRow.length; row++) {
                int slot = slotOfRow[row];
                if (slot >= from && slot < to) {
                    keys += (held[slot] - 1) >>> 31;
                    held[slot] = row + 1;
                    rows++;
                }
            }
            keyCount = keys;
            rowCount = rows;
        }

        /** Sorts the rows by slot, into the entries from a first one on, and points each slot at its own. */
        void group(int[] grouped, int first) {
            int[] held = slots.rows;
            Arrays.fill(held, from, to, 0);
            for (int slot : slotOfRow) {
                if (slot >= from && slot < to) {
                    held[slot]++;
                }
            }
            for (int slot = from, end = first; slot < to; slot++) {
                if (held[slot] > 0) {
                    end += held[slot];
                    grouped[end - 1] = Integer.MIN_VALUE;
                    held[slot] = end + 1;
                }
            }
            for (int row = slotOfRow.length - 1; row >= 0; row--) {
                int slot = slotOfRow[row];
                if (slot >= from && slot < to) {
                    grouped[--held[slot] - 1] |= row;
                }
            }
        }
    }
}
