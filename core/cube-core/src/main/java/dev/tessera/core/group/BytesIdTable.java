package dev.tessera.core.group;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.VectorBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** An open-addressing index over the byte strings of a {@link VectorBuilder}; a value's id is its row there. */
final class BytesIdTable {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Below this, fewer and larger steps of growth save more time than they waste room. */
    private static final int SMALL_SLOTS = 4096;

    private final VectorBuilder values;
    /** The hash in the high half and the id plus one in the low half; zero marks a free slot. */
    private long[] slots = new long[64];

    /** Keeps reads that only warm the cache from being optimized away. */
    @SuppressWarnings("unused")
    private long touched;

    BytesIdTable(VectorBuilder values) {
        this.values = values;
    }

    /** The value's id. A new value is appended if {@code add}, and otherwise gives -1. */
    int idOf(byte[] bytes, int from, int to, boolean add) {
        return idOf(hash(bytes, from, to), bytes, from, to, add);
    }

    /** Each row's id, adding new values; no row is NULL. It reads ahead as {@link LongIdTable#prefetch} does. */
    int[] addAll(BytesVector text) {
        int[] offsets = text.offsets();
        int[] ids = new int[text.size()];
        for (int row = 0; row < ids.length; row++) {
            ids[row] = hash(text.bytes(), offsets[row], offsets[row + 1]);
        }
        for (int from = 0; from < ids.length; from += LongIdTable.PREFETCHED_ROWS) {
            int to = Math.min(ids.length, from + LongIdTable.PREFETCHED_ROWS);
            if (slots.length > LongIdTable.CACHED_SLOTS) {
                long sum = 0;
                for (int row = from; row < to; row++) {
                    sum += slots[ids[row] & (slots.length - 1)];
                }
                touched = sum;
            }
            for (int row = from; row < to; row++) {
                ids[row] = idOf(ids[row], text.bytes(), offsets[row], offsets[row + 1], true);
            }
        }
        return ids;
    }

    private int idOf(int hash, byte[] bytes, int from, int to, boolean add) {
        int slot = hash & (slots.length - 1);
        for (long entry = slots[slot]; entry != 0; entry = slots[slot]) {
            if ((int) (entry >>> 32) == hash && values.holds((int) entry - 1, bytes, from, to)) {
                return (int) entry - 1;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        if (!add) {
            return -1;
        }
        values.appendBytes(bytes, from, to - from);
        slots[slot] = ((long) hash << 32) | values.size();
        if (values.size() > slots.length / 2) {
            grow();
        }
        return values.size() - 1;
    }

    long memoryBytes() {
        return 8L * slots.length;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[(old.length < SMALL_SLOTS ? 8 : 2) * old.length];
        for (long entry : old) {
            if (entry != 0) {
                int slot = (int) (entry >>> 32) & (slots.length - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                slots[slot] = entry;
            }
        }
    }

    static int hash(byte[] bytes, int from, int to) {
        long hash = (long) to - from;
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            hash = mix(hash ^ (long) LONGS.get(bytes, at));
        }
        long tail = 0;
        if (at + Long.BYTES <= bytes.length) {
            tail = (long) LONGS.get(bytes, at) & ((1L << (8 * (to - at))) - 1);
        } else {
            for (int i = to - 1; i >= at; i--) {
                tail = (tail << 8) | (bytes[i] & 0xFF);
            }
        }
        return (int) ((mix(mix(hash) ^ tail) * LongIdTable.GOLDEN) >>> 32);
    }

    static long mix(long value) {
        long product = value * LongIdTable.GOLDEN;
        return product ^ (product >>> 32);
    }
}
