package dev.tessera.core.group;

import java.util.Arrays;

/**
 * Packs key columns into one long a row and ranks the longs. A key too wide for a long is ranked a prefix at a time, the
 * rank then standing for the prefix.
 *
 * <p>A small key space is ranked through a bit set. Otherwise the keys are sorted, but only within the runs that their
 * high bits leave open: a cuboid's rows arrive in its parent's order, so the runs are mostly short.
 */
final class KeyRanker {
    private static final int MAX_INSERTION_SORT = 40;
    private static final int MAX_DIGIT_BITS = 11;

    private final long[] keys;
    private final int rowBits;
    private final int[] counts = new int[1 << MAX_DIGIT_BITS];
    private long[] spare = {};
    private int keyBits;

    KeyRanker(int rows) {
        this.keys = new long[rows];
        this.rowBits = Ranking.bitsFor(rows);
    }

    /** Appends the low {@code bits} of each id, unsigned, to its row's key. */
    void append(int[] ids, int bits) {
        // Sorting carries each row's number in the low bits of its key.
        int room = Long.SIZE - 1 - rowBits;
        for (int left = bits; left > 0; ) {
            if (keyBits == room) {
                Ranking prefix = rank();
                Arrays.setAll(keys, row -> prefix.ranks()[row]);
                keyBits = Ranking.bitsFor(prefix.count());
            }
            int taken = Math.min(left, room - keyBits);
            left -= taken;
            keyBits += taken;
            long mask = (1L << taken) - 1;
            for (int row = 0; row < keys.length; row++) {
                keys[row] = (keys[row] << taken) | ((ids[row] >>> left) & mask);
            }
        }
    }

    /** Uses up the keys. */
    Ranking rank() {
        return keyBits <= Math.min(rowBits + 5, 31) ? rankThroughBits() : rankBySorting();
    }

    private Ranking rankThroughBits() {
        long[] present = new long[(int) ((1L << keyBits) >>> 6) + 1];
        for (long key : keys) {
            present[(int) (key >>> 6)] |= 1L << key;
        }
        int[] before = new int[present.length];
        int count = 0;
        for (int word = 0; word < present.length; word++) {
            before[word] = count;
            count += Long.bitCount(present[word]);
        }
        int[] ranks = new int[keys.length];
        for (int row = 0; row < ranks.length; row++) {
            int word = (int) (keys[row] >>> 6);
            ranks[row] = before[word] + Long.bitCount(present[word] & ((1L << keys[row]) - 1));
        }
        return new Ranking(ranks, count);
    }

    private Ranking rankBySorting() {
        int openBits = numberRows();
        int runShift = rowBits + openBits;
        for (int from = 0, to = 1; from < keys.length && openBits > 0; from = to++) {
            while (to < keys.length && (keys[to] ^ keys[from]) >>> runShift == 0) {
                to++;
            }
            if (to - from <= MAX_INSERTION_SORT) {
                insertionSort(from, to);
            } else {
                radixSort(from, to, openBits);
            }
        }
        return ranksOfSorted();
    }

    /** Puts the row numbers in, and returns how many low bits of the keys are not yet in order. */
    private int numberRows() {
        long descents = 0;
        long previous = 0;
        for (int row = 0; row < keys.length; row++) {
            long key = keys[row];
            descents |= (previous ^ key) & ((key - previous) >> 63);
            previous = key;
            keys[row] = (key << rowBits) | row;
        }
        return Long.SIZE - Long.numberOfLeadingZeros(descents);
    }

    private Ranking ranksOfSorted() {
        int[] ranks = new int[keys.length];
        long rowMask = (1L << rowBits) - 1;
        long previous = -1;
        int rank = -1;
        for (long entry : keys) {
            long key = entry >>> rowBits;
            rank += (int) ((previous - key) >>> 63);
            previous = key;
            ranks[(int) (entry & rowMask)] = rank;
        }
        return new Ranking(ranks, rank + 1);
    }

    private void insertionSort(int from, int to) {
        for (int next = from + 1; next < to; next++) {
            long key = keys[next];
            int at = next;
            for (; at > from && keys[at - 1] > key; at--) {
                keys[at] = keys[at - 1];
            }
            keys[at] = key;
        }
    }

    private void radixSort(int from, int to, int bits) {
        int length = to - from;
        int widest = Math.min(MAX_DIGIT_BITS, Ranking.bitsFor(length) + 1);
        int passes = (bits + widest - 1) / widest;
        int digitBits = (bits + passes - 1) / passes;
        if (spare.length < length) {
            spare = new long[Math.min(keys.length, Math.max(length, 2 * spare.length))];
        }
        for (int pass = 0; pass < passes; pass++) {
            // A last digit that reaches into the run's common prefix does no harm.
            int shift = rowBits + pass * digitBits;
            if (pass % 2 == 0) {
                distribute(keys, from, spare, 0, length, shift, digitBits);
            } else {
                distribute(spare, 0, keys, from, length, shift, digitBits);
            }
        }
        if (passes % 2 == 1) {
            System.arraycopy(spare, 0, keys, from, length);
        }
    }

    private void distribute(
            long[] source, int from, long[] target, int targetFrom, int length, int shift, int digitBits) {
        int[] starts = counts;
        int mask = (1 << digitBits) - 1;
        Arrays.fill(starts, 0, mask + 1, 0);
        for (int i = from; i < from + length; i++) {
            starts[(int) (source[i] >>> shift) & mask]++;
        }
        for (int digit = 0, at = targetFrom; digit <= mask; digit++) {
            int count = starts[digit];
            starts[digit] = at;
            at += count;
        }
        for (int i = from; i < from + length; i++) {
            long entry = source[i];
            target[starts[(int) (entry >>> shift) & mask]++] = entry;
        }
    }
}
