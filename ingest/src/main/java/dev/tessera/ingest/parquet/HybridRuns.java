package dev.tessera.ingest.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** Decodes Parquet's mix of repeated and bit-packed runs, which holds definition levels and dictionary ids. */
final class HybridRuns {
    /** Bytes that must follow the data in its array, so that a value can be read as part of a whole long. */
    static final int PADDING = Long.BYTES;

    /** The bits that a long has left after the shift to a value that starts inside a byte. */
    private static final int WORD_BITS = 57;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private final int end;
    private final int width;
    private final long mask;
    private int at;
    private int left;
    private boolean packed;
    private int repeated;
    private long bit;

    HybridRuns(ByteBuffer data, int width) {
        this.bytes = data.array();
        this.at = data.arrayOffset() + data.position();
        this.end = at + data.remaining();
        this.width = Objects.checkIndex(width, Integer.SIZE + 1);
        this.mask = (1L << width) - 1;
    }

    /** Skips the next values if one run shows them all to be the given one. */
    boolean skipIfAll(int value, int count) {
        startRun();
        boolean all = !packed && repeated == value && left >= count;
        left -= all ? count : 0;
        return all;
    }

    void read(int[] out, int count) {
        for (int done = 0; done < count; ) {
            startRun();
            int step = Math.min(left, count - done);
            long from = advance(step);
            if (packed) {
                unpack(from, out, done, done + step);
            } else {
                Arrays.fill(out, done, done + step, repeated);
            }
            done += step;
        }
    }

    /** Moves past so many values, and gives those at some places among them, which ascend. */
    int[] pick(int count, int[] places) {
        int[] out = new int[places.length];
        int next = 0;
        for (int done = 0; done < count; ) {
            startRun();
            int step = Math.min(left, count - done);
            long origin = advance(step) - (long) done * width;
            done += step;
            for (; next < places.length && places[next] < done; next++) {
                out[next] = packed ? (int) (word(origin + (long) places[next] * width) & mask) : repeated;
            }
        }
        return out;
    }

    /** Moves on within the run, and returns the bit at which it stood. */
    private long advance(int count) {
        long from = bit;
        left -= count;
        if (packed) {
            bit += (long) count * width;
            Objects.checkIndex(bit, (long) end * Byte.SIZE + 1);
        }
        return from;
    }

    private void unpack(long from, int[] out, int start, int stop) {
        int bits = width;
        long low = mask;
        long position = from;
        int i = start;
        if (4 * bits <= WORD_BITS) {
            for (; i < stop - 3; i += 4, position += 4L * bits) {
                long word = word(position);
                out[i] = (int) (word & low);
                out[i + 1] = (int) ((word >>> bits) & low);
                out[i + 2] = (int) ((word >>> (2 * bits)) & low);
                out[i + 3] = (int) ((word >>> (3 * bits)) & low);
            }
        }
        for (; i < stop; i++, position += bits) {
            out[i] = (int) (word(position) & low);
        }
    }

    private long word(long position) {
        return (long) LONGS.get(bytes, (int) (position >>> 3)) >>> (position & 7);
    }

    private void startRun() {
        while (left <= 0) {
            int header = 0;
            int shift = 0;
            do {
                header |= (bytes[Objects.checkIndex(at, end)] & 0x7F) << shift;
                shift += 7;
            } while (bytes[at++] < 0);
            packed = (header & 1) == 1;
            if (packed) {
                left = (header >>> 1) * Byte.SIZE;
                bit = (long) at * Byte.SIZE;
                at += (header >>> 1) * width;
            } else {
                left = header >>> 1;
                repeated = (int) ((long) LONGS.get(bytes, at) & mask);
                at += (width + 7) / Byte.SIZE;
            }
        }
    }
}
