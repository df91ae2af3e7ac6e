package dev.tessera.query.join;

import com.google.common.math.IntMath;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * Gives each {@linkplain KeyCodes code} of a build side a slot of its own in an array. Each step is a loop over a batch with no
 * branch on what it loads, so that the processor waits for many cache misses at once.
 */
abstract sealed class Slots {
    private static final int MAX_SLOTS = 1 << 30;

    /** By slot, an entry of the index plus one; zero if the slot is free. The last slot is always free, and is that of no code. */
    final int[] rows;

    private Slots(int count) {
        this.rows = new int[count + 1];
    }

    /** The smallest form that the codes are dense enough for. */
    static Slots of(long[] codes, long range, long spareBytes) {
        if (range <= Math.min(MAX_SLOTS, 4L * codes.length + 1024)) {
            return new Direct((int) range);
        }
        // Up to a few megabytes, a bitmap is in the cache, and turns most keys away faster than a hash table.
        long affordable = Math.max(64L * codes.length, Math.min(2048L * codes.length, 4 * spareBytes));
        return range <= Math.min(affordable, 32L * MAX_SLOTS) ? new Ranked(codes, range) : new Hashed(codes);
    }

    /** Notes the slots of some build rows. Threads may do so at once for different rows. */
    void assign(long[] codes, int from, int to, int[] slots) {
        System.arraycopy(find(Arrays.copyOfRange(codes, from, to)), 0, slots, from, to - from);
    }

    /** Learns that the slots now hold entries, which have these rows apart from the sign bit. */
    void renumber(int[] entries) {}

    /** The slot of each code; a free one if the build side lacks the code. */
    abstract int[] find(long[] codes);

    long memoryBytes() {
        return 4L * rows.length;
    }

    final int none() {
        return rows.length - 1;
    }

    /** The code is the slot. */
    private static final class Direct extends Slots {
        Direct(int range) {
            super(range);
        }

        @Override
        int[] find(long[] codes) {
            int[] slots = new int[codes.length];
            int length = rows.length;
            for (int row = 0; row < slots.length; row++) {
                int code = (int) codes[row];
                slots[row] = code + (length & (code >> 31));
            }
            return slots;
        }
    }

    /** A bitmap of the codes, in which a code's slot is the number of those below it. */
    private static final class Ranked extends Slots {
        /** For every 32 codes, how many lie below them in the high half, and their bits in the low half. */
        private final long[] words;

        Ranked(long[] codes, long range) {
            super((int) Math.min(range, codes.length));
            // The first word is empty, and is where -1 looks.
            this.words = new long[(int) (range >> 5) + 2];
            for (long code : codes) {
                words[(int) (code >> 5) + 1] |= 1L << (code & 31);
            }
            words[0] = 0;
            long below = 0;
            for (int word = 0; word < words.length; word++) {
                int own = Long.bitCount(words[word]);
                words[word] |= below << 32;
                below += own;
            }
        }

        @Override
        int[] find(long[] codes) {
            int[] slots = new int[codes.length];
            int none = none();
            for (int row = 0; row < slots.length; row++) {
                long word = words[(int) (codes[row] >> 5) + 1];
                int bit = (int) codes[row] & 31;
                int rank = (int) (word >>> 32) + Integer.bitCount((int) word & ((1 << bit) - 1));
                int present = -((int) (word >>> bit) & 1);
                slots[row] = (rank & present) | (none & ~present);
            }
            return slots;
        }

        @Override
        long memoryBytes() {
            return super.memoryBytes() + 8L * words.length;
        }
    }

    /** Open addressing, at most half full. A slot's code is that of its entry. */
    private static final class Hashed extends Slots {
        private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);

        private final int mask;
        private long[] built;

        Hashed(long[] built) {
            super(IntMath.ceilingPowerOfTwo(2 * Math.max(1, built.length)));
            this.built = built;
            this.mask = none() - 1;
        }

        @Override
        void assign(long[] codes, int from, int to, int[] slots) {
            for (int row = from; row < to; row++) {
                slots[row] = codes[row] < 0 ? none() : claim(codes[row], row);
            }
        }

        @Override
        int[] find(long[] codes) {
            int[] slots = new int[codes.length];
            int[] open = new int[codes.length];
            int count = 0;
            for (int row = 0; row < slots.length; row++) {
                slots[row] = codes[row] < 0 ? none() : (int) Keys.mix(codes[row]) & mask;
            }
            for (int row = 0; row < slots.length; row++) {
                open[count] = row;
                count += -rows[slots[row]] >>> 31;
            }
            while (count > 0) {
                count = advance(codes, slots, open, count);
            }
            return slots;
        }

        @Override
        void renumber(int[] entries) {
            long[] byRow = built;
            built = new long[entries.length];
            Arrays.setAll(built, entry -> byRow[entries[entry] & Integer.MAX_VALUE]);
        }

        @Override
        long memoryBytes() {
            return super.memoryBytes() + 8L * built.length;
        }

        /** Moves on the listed rows whose slot has another code, and lists those that meet a taken slot again. */
        private int advance(long[] codes, int[] slots, int[] open, int count) {
            int left = 0;
            for (int index = 0; index < count; index++) {
                int row = open[index];
                long difference = built[rows[slots[row]] - 1] ^ codes[row];
                int differs = (int) (-difference >>> 63);
                slots[row] = (slots[row] + differs) & mask;
                open[left] = row;
                left += differs & (-rows[slots[row]] >>> 31);
            }
            return left;
        }

        private int claim(long code, int row) {
            for (int slot = (int) Keys.mix(code) & mask; ; slot = (slot + 1) & mask) {
                int owner = rows[slot] != 0 ? rows[slot] : (int) INTS.compareAndExchange(rows, slot, 0, row + 1);
                if (owner == 0 || built[owner - 1] == code) {
                    return slot;
                }
            }
        }
    }
}
