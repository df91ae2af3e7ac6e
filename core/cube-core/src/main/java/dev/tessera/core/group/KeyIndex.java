package dev.tessera.core.group;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Numbers tuples of small ids from 0, in order of first sight. A tuple is packed into one long, which indexes an array
 * if it is short enough and a hash table if not. Tuples too wide for a long are numbered half by half.
 */
final class KeyIndex {
    static final int MAX_ARRAY_BITS = 18;

    private final int[] widths;
    private final List<KeyIndex> halves = new ArrayList<>();
    private final LongIdTable table = new LongIdTable();
    /** By packed key, the group plus one; null when the hash table is used. */
    private final int @Nullable [] array;

    private int size;

    /** Takes the number of bits of each column's ids. */
    KeyIndex(int[] widths) {
        this.widths = widths;
        int bits = Arrays.stream(widths).sum();
        this.array = bits <= MAX_ARRAY_BITS ? new int[1 << bits] : null;
        if (bits >= Long.SIZE) {
            halves.add(new KeyIndex(Arrays.copyOfRange(widths, 0, widths.length / 2)));
            halves.add(new KeyIndex(Arrays.copyOfRange(widths, widths.length / 2, widths.length)));
        }
    }

    /** Each tuple's group. A new tuple gets the next one if {@code add}; otherwise it, like one with an id of -1, gives -1. */
    int[] groups(int[][] columns, int rows, boolean add) {
        long[] keys = halves.isEmpty() ? pack(columns, widths, rows) : packHalves(columns, rows, add);
        int[] groups = new int[rows];
        for (int row = 0; row < rows; row++) {
            if (add && array == null && row % LongIdTable.PREFETCHED_ROWS == 0) {
                table.prefetch(keys, row, Math.min(rows, row + LongIdTable.PREFETCHED_ROWS));
            }
            groups[row] = add ? add(keys[row]) : find(keys[row]);
        }
        return groups;
    }

    int size() {
        return size;
    }

    long memoryBytes() {
        return table.memoryBytes()
                + (array == null ? 0 : 4L * array.length)
                + (halves.isEmpty()
                        ? 0
                        : halves.get(0).memoryBytes() + halves.get(1).memoryBytes());
    }

    private int add(long key) {
        if (array != null) {
            if (array[(int) key] == 0) {
                array[(int) key] = ++size;
            }
            return array[(int) key] - 1;
        }
        int group = table.add(key, size);
        size = Math.max(size, group + 1);
        return group;
    }

    private int find(long key) {
        if (key < 0) {
            return -1;
        }
        return array == null ? table.find(key) : array[(int) key] - 1;
    }

    private long[] packHalves(int[][] columns, int rows, boolean add) {
        int[][] numbered = {
            halves.get(0).groups(Arrays.copyOfRange(columns, 0, columns.length / 2), rows, add),
            halves.get(1).groups(Arrays.copyOfRange(columns, columns.length / 2, columns.length), rows, add)
        };
        return pack(numbered, new int[] {31, 31}, rows);
    }

    /** An id of -1 sets all high bits, and so makes its key negative. */
    private static long[] pack(int[][] columns, int[] widths, int rows) {
        long[] keys = new long[rows];
        int shift = 0;
        for (int column = 0; column < columns.length; column++) {
            int[] ids = columns[column];
            for (int row = 0; row < rows; row++) {
                keys[row] |= (long) ids[row] << shift;
            }
            shift += widths[column];
        }
        return keys;
    }
}
