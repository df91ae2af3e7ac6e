package dev.tessera.core.group;

/** An open-addressing map from longs to ids that are not negative. */
final class LongIdTable {
    static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private long[] keys = new long[64];
    /** Each id plus one; zero marks a free slot. */
    private int[] slots = new int[64];

    private int shift = Long.SIZE - 6;
    private int size;

    /** The key's id, or -1. */
    int find(long key) {
        return slots[slotOf(key)] - 1;
    }

    /** The key's id, which is {@code next} if the key is new. */
    int add(long key, int next) {
        int slot = slotOf(key);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        keys[slot] = key;
        slots[slot] = next + 1;
        if (++size > slots.length / 2) {
            grow();
        }
        return next;
    }

    long memoryBytes() {
        return 12L * slots.length;
    }

    private int slotOf(long key) {
        int slot = (int) (((key ^ (key >>> 29)) * GOLDEN) >>> shift);
        while (slots[slot] != 0 && keys[slot] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private void grow() {
        long[] oldKeys = keys;
        int[] oldSlots = slots;
        keys = new long[2 * oldKeys.length];
        slots = new int[keys.length];
        shift--;
        for (int old = 0; old < oldSlots.length; old++) {
            if (oldSlots[old] != 0) {
                int slot = slotOf(oldKeys[old]);
                keys[slot] = oldKeys[old];
                slots[slot] = oldSlots[old];
            }
        }
    }
}
