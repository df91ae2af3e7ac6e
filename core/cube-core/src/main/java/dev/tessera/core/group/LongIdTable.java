package dev.tessera.core.group;

import org.jspecify.annotations.Nullable;

/**
 * A map from longs to ids that are not negative. While the keys lie close together, as row numbers and days do, they index an
 * array, so keys that arrive in order touch memory in order. Otherwise it is an open-addressing table.
 */
final class LongIdTable {
    static final long GOLDEN = 0x9E3779B97F4A7C15L;

    /** The array is taken up if it needs at most this many slots for a key, and given up at twice as many. */
    private static final int MAX_SLOTS_PER_KEY = 12;

    /** A table of no more slots is taken to be in the processor's cache. */
    static final int CACHED_SLOTS = 1 << 15;

    static final int PREFETCHED_ROWS = 128;

    private static final int MAX_ARRAY = 1 << 28;

    /** Null while keys index the slots directly, from {@code base}. */
    private long @Nullable [] keys = new long[64];

    /** Each id plus one; zero marks a free slot. */
    private int[] slots = new int[64];

    private int shift = Long.SIZE - 6;
    private long base;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private int size;

    /** Keeps the reads of {@link #prefetch} from being optimized away. */
    @SuppressWarnings("unused")
    private long touched;

    /** The key's id, or -1. */
    int find(long key) {
        if (keys != null) {
            return slots[slotOf(keys, key)] - 1;
        }
        long slot = key - base;
        return slot >= 0 && slot < slots.length ? slots[(int) slot] - 1 : -1;
    }

    /** The key's id, which is {@code next} if the key is new. */
    int add(long key, int next) {
        int id = find(key);
        if (id >= 0) {
            return id;
        }
        size++;
        least = Math.min(least, key);
        greatest = Math.max(greatest, key);
        if (keys != null ? size > slots.length / 2 : key - base < 0 || key - base >= slots.length) {
            rebuild(key);
        }
        put(key, next + 1);
        return next;
    }

    /**
     * Reads the slots of some keys that are about to be added. These reads do not wait for each other, as those of lookups do
     * through their branches, so their cache misses overlap.
     */
    void prefetch(long[] coming, int from, int to) {
        long[] table = keys;
        if (table != null && table.length > CACHED_SLOTS) {
            long sum = 0;
            for (int row = from; row < to; row++) {
                int slot = firstSlot(coming[row]);
                sum += table[slot] + slots[slot];
            }
            touched = sum;
        }
    }

    long memoryBytes() {
        return (keys == null ? 4L : 12L) * slots.length;
    }

    private void put(long key, int entry) {
        if (keys == null) {
            slots[(int) (key - base)] = entry;
        } else {
            int slot = slotOf(keys, key);
            keys[slot] = key;
            slots[slot] = entry;
        }
    }

    private int firstSlot(long key) {
        return (int) (((key ^ (key >>> 29)) * GOLDEN) >>> shift);
    }

    private int slotOf(long[] table, long key) {
        int slot = firstSlot(key);
        while (slots[slot] != 0 && table[slot] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    /** Makes room for a new key. Slots count modulo 2^64, so an array may reach past the least or the greatest long. */
    private void rebuild(long key) {
        long[] oldKeys = keys;
        int[] oldSlots = slots;
        long oldBase = base;
        long span = greatest - least;
        if (span >= 0 && span < Math.min(MAX_ARRAY, (oldKeys == null ? 2L : 1L) * MAX_SLOTS_PER_KEY * size)) {
            int spare = (int) span / 2 + 16;
            keys = null;
            slots = new int[(int) span + spare];
            base = least - (key == least ? spare * 3L / 4 : spare / 8);
        } else {
            keys = new long[Math.max(64, 4 * Integer.highestOneBit(size))];
            slots = new int[keys.length];
            shift = Long.SIZE - Integer.numberOfTrailingZeros(slots.length);
        }
        for (int old = 0; old < oldSlots.length; old++) {
            if (oldSlots[old] != 0) {
                put(oldKeys == null ? oldBase + old : oldKeys[old], oldSlots[old]);
            }
        }
    }
}
