package dev.tessera.dict;

import static com.google.common.base.Preconditions.checkState;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A map from byte strings to ids that only grows, with no object per entry. An entry keeps its id beside its bytes, so a
 * lookup misses the processor's cache twice at most. Holds up to 2 GB. Not thread-safe.
 */
final class ValueTable {
    static final long ABSENT = -1;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    /** An entry is its id, its length and its bytes. */
    private static final int HEADER = Long.BYTES + Integer.BYTES;

    /** Pages are few, since a lookup also reads the length of its page, which should be in the cache. */
    private static final int PAGE_BITS = 22;

    private static final int MAX_PAGES = 1 << (Integer.SIZE - PAGE_BITS);
    private static final int GROUP = 128;

    /** The hash in the high half, the page and the offset in the low. Page 0 is unused, so zero marks a free slot. */
    private long[] slots;

    private byte[][] pages = {new byte[1]};
    private int used;
    private long pageBytes;
    private int size;
    private final int[] homes = new int[GROUP];
    private final long[] firstSlots = new long[GROUP];

    interface Visitor<E extends Exception> {
        void visit(int hash, byte[] bytes, int from, int length, long id) throws E;
    }

    /** Entries that any thread may read, while the table goes on growing. */
    record Excerpt(byte[][] pages, long[] slots) {
        /** Visits them by unsigned hash, then by their bytes. */
        <E extends Exception> void inOrder(Visitor<E> visitor) throws E {
            // A merge sort, because slots are all but sorted already.
            LongArrays.mergeSort(slots, this::compare);
            for (long slot : slots) {
                byte[] page = pages[page(slot)];
                int at = offset(slot);
                visitor.visit((int) (slot >>> 32), page, at + HEADER, length(page, at), (long) LONGS.get(page, at));
            }
        }

        private int compare(long one, long other) {
            int order = Long.compare(one >>> 32, other >>> 32);
            return order != 0 ? order : Arrays.compareUnsigned(value(one), value(other));
        }

        private byte[] value(long slot) {
            byte[] page = pages[page(slot)];
            int from = offset(slot) + HEADER;
            return Arrays.copyOfRange(page, from, from + length(page, offset(slot)));
        }
    }

    ValueTable(int expectedSize) {
        slots = new long[4 * Integer.highestOneBit(Math.max(4, expectedSize))];
    }

    /** Each key's id, or {@link #ABSENT}. */
    long[] find(Keys keys) {
        long[] ids = new long[keys.size()];
        byte[][] entryPages = new byte[GROUP][];
        int[] starts = new int[GROUP];
        int[] ends = new int[GROUP];
        for (int start = 0; start < ids.length; start += GROUP) {
            int count = loadFirstSlots(keys, start);
            for (int i = 0; i < count; i++) {
                int hash = keys.hash(start + i);
                for (int index = homes[i]; firstSlots[i] != 0 && (int) (firstSlots[i] >>> 32) != hash; ) {
                    index = (index + 1) & (slots.length - 1);
                    firstSlots[i] = slots[index];
                }
                entryPages[i] = pages[page(firstSlots[i])];
                starts[i] = offset(firstSlots[i]);
                ends[i] = Math.min(
                                entryPages[i].length,
                                starts[i] + HEADER + keys.values().length(start + i))
                        - 1;
            }
            fetch(entryPages, starts, ends, count);
            for (int i = 0, row = start; i < count; i++, row++) {
                long slot = firstSlots[i];
                if (slot != 0 && !holds(slot, keys, row)) {
                    slot = slots[probe(keys, row)];
                }
                ids[row] = slot == 0 ? ABSENT : id(slot);
            }
        }
        return ids;
    }

    /** The key's id, which becomes the given one if it had none. Fastest when rows come in order. */
    long putIfAbsent(Keys keys, int row, long id) {
        if (row % GROUP == 0) {
            loadFirstSlots(keys, row);
        }
        int index = probe(keys, row);
        if (slots[index] != 0) {
            return id(slots[index]);
        }
        int length = keys.values().length(row);
        byte[] page = pageWithRoom(HEADER + length);
        LONGS.set(page, used, id);
        INTS.set(page, used + Long.BYTES, length);
        System.arraycopy(keys.values().bytes(), keys.values().offsets()[row], page, used + HEADER, length);
        slots[index] = ((long) keys.hash(row) << 32) | mark();
        used += HEADER + length;
        if (++size > slots.length / 3 * 2) {
            grow();
        }
        return id;
    }

    /** A point that no later entry comes before. */
    long mark() {
        return ((long) (pages.length - 1) << PAGE_BITS) | Math.min(used, (1 << PAGE_BITS) - 1);
    }

    /** The entries added since a {@link #mark}. */
    Excerpt since(long mark) {
        LongArrayList later = new LongArrayList();
        for (long slot : slots) {
            if (slot != 0 && (slot & 0xFFFF_FFFFL) >= mark) {
                later.add(slot);
            }
        }
        return new Excerpt(pages, later.toLongArray());
    }

    long memoryBytes() {
        return pageBytes + (long) Long.BYTES * slots.length;
    }

    /**
     * Reads the home slots of a group of rows, and returns its size. Independent loads wait for memory together, and the
     * shorter their loop is, the more of them do.
     */
    private int loadFirstSlots(Keys keys, int start) {
        int count = Math.min(GROUP, keys.size() - start);
        for (int i = 0; i < count; i++) {
            homes[i] = home(keys.hash(start + i));
        }
        for (int i = 0; i < count; i++) {
            firstSlots[i] = slots[homes[i]];
        }
        return count;
    }

    /** Brings both ends of some entries into the processor's cache, in the same way. */
    private void fetch(byte[][] entryPages, int[] starts, int[] ends, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += entryPages[i][starts[i]] + entryPages[i][ends[i]];
        }
        // Java has no prefetch, and would drop loads that nothing uses. Page 0 holds no entry.
        pages[0][0] = (byte) sum;
    }

    /** Where the key is, or where it would go. */
    private int probe(Keys keys, int row) {
        int index = home(keys.hash(row));
        while (slots[index] != 0 && !holds(slots[index], keys, row)) {
            index = (index + 1) & (slots.length - 1);
        }
        return index;
    }

    /** From the hash's top bits, so that slots stay in its order and growing writes them in sequence. */
    private int home(int hash) {
        return hash >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
    }

    private boolean holds(long slot, Keys keys, int row) {
        if ((int) (slot >>> 32) != keys.hash(row)) {
            return false;
        }
        byte[] page = pages[page(slot)];
        int from = offset(slot) + HEADER;
        int[] offsets = keys.values().offsets();
        return Arrays.equals(
                page, from, from + length(page, offset(slot)), keys.values().bytes(), offsets[row], offsets[row + 1]);
    }

    private long id(long slot) {
        return (long) LONGS.get(pages[page(slot)], offset(slot));
    }

    private byte[] pageWithRoom(int bytes) {
        if (pages[pages.length - 1].length - used < bytes) {
            checkState(pages.length < MAX_PAGES, "a value table is full");
            pages = Arrays.copyOf(pages, pages.length + 1);
            pages[pages.length - 1] = new byte[Math.max(bytes, (int) Math.min(1 << PAGE_BITS, 1024 + pageBytes / 4))];
            pageBytes += pages[pages.length - 1].length;
            used = 0;
        }
        return pages[pages.length - 1];
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long slot : old) {
            if (slot != 0) {
                int index = home((int) (slot >>> 32));
                while (slots[index] != 0) {
                    index = (index + 1) & (slots.length - 1);
                }
                slots[index] = slot;
            }
        }
    }

    private static int page(long slot) {
        return (int) slot >>> PAGE_BITS;
    }

    private static int offset(long slot) {
        return (int) slot & ((1 << PAGE_BITS) - 1);
    }

    private static int length(byte[] page, int at) {
        return (int) INTS.get(page, at + Long.BYTES);
    }
}
