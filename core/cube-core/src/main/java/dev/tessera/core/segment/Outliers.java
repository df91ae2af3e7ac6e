package dev.tessera.core.segment;

/**
 * The high bits of the few values that would widen their frame of {@link PackedLongs}. Counts, sums and the gaps of sets
 * are skewed, so that most of a frame needs fewer bits than its greatest value.
 *
 * <pre>
 * for each marked frame, a word with a bit for each value that has high bits; those high bits, as a sequence
 * </pre>
 */
final class Outliers {
    /** A frame's word of marks, and its share of the headers of the high bits. */
    private static final int OVERHEAD_BITS = Long.SIZE + 8;

    private static final int MAX_TRIMMED = 7;

    private final long[] marks;
    private final long[] highs;
    private int frames;
    private int count;

    Outliers(int values) {
        this.marks = new long[values / PackedLongs.FRAME + 1];
        this.highs = new long[values + 1];
    }

    /** Takes the high bits of a frame's values less {@code min}, if that saves room, and returns the width that is left. */
    int trim(long[] values, int from, int to, long min, int width) {
        // Byte n counts the values that are n bits narrower than the frame, in a register and not in an array.
        long counts = 0;
        long floor = 1L << Math.max(0, width - MAX_TRIMMED);
        int leadingZeros = Long.SIZE - 1 - width;
        for (int i = from; i < to; i++) {
            counts += 1L << ((Long.numberOfLeadingZeros((values[i] - min) << 1 | floor) - leadingZeros) * Byte.SIZE);
        }
        int best = width;
        int mostSaved = OVERHEAD_BITS;
        for (int trimmed = 1, wider = 0; trimmed <= Math.min(width, MAX_TRIMMED); trimmed++, counts >>>= Byte.SIZE) {
            wider += (int) (counts & 0xFF);
            int saved = trimmed * (to - from - wider);
            if (saved > mostSaved) {
                mostSaved = saved;
                best = width - trimmed;
            }
        }
        if (best < width) {
            take(values, from, to, min, best);
        }
        return best;
    }

    boolean isEmpty() {
        return frames == 0;
    }

    void write(ChunkWriter out) {
        out.putWords(marks, frames);
        PackedLongs.write(out, highs, 0, count, false);
    }

    private void take(long[] values, int from, int to, long min, int low) {
        long word = 0;
        int next = count;
        for (int i = from; i < to; i++) {
            long high = (values[i] - min) >>> low;
            long wide = (high | -high) >>> 63;
            highs[next] = high;
            next += (int) wide;
            word |= wide << (i - from);
        }
        count = next;
        marks[frames++] = word;
    }
}
