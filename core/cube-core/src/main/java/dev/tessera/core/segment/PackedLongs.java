package dev.tessera.core.segment;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The one encoding of a sequence of integers, whose length the reader knows. Values are cut into frames of 64; each frame
 * stores its values less their minimum, in as few bits as that takes. So a sorted column costs next to nothing, an
 * outlier widens only its own frame, and any range can be read alone.
 *
 * <pre>
 * constant:  number 0, number value
 * framed:    number 1, the frames' minimums and their widths (0 to 56, or 64), both in this same encoding,
 *            each frame's bits in 64-bit words, lowest bits first
 * trimmed:   number 2, as framed, then 1 for each frame that has lost high bits and else 0, then {@link Outliers}
 * </pre>
 */
final class PackedLongs {
    static final int FRAME_BITS = 6;
    static final int FRAME = 1 << FRAME_BITS;
    /** Wider values could span nine bytes, and so take all 64 bits. */
    static final int MAX_PACKED_WIDTH = 56;

    /** Unpacking all ids of a stretch is faster than picking them out, unless fewer than one in so many is wanted. */
    private static final int SPARSE = 7;

    private static final int CONSTANT = 0;
    private static final int FRAMED = 1;
    private static final int TRIMMED = 2;

    private PackedLongs() {}

    static void write(ChunkWriter out, long[] values) {
        write(out, values, 0, values.length, false);
    }

    /** A {@code tight} sequence takes less room, and a little longer to write and read. */
    static void write(ChunkWriter out, long[] values, int from, int to, boolean tight) {
        int frames = (to - from + FRAME - 1) / FRAME;
        long[] minimums = new long[frames];
        long[] widths = new long[frames];
        long[] marked = new long[frames];
        Outliers outliers = null;
        int wordCount = 0;
        boolean constant = true;
        for (int frame = 0; frame < frames; frame++) {
            int start = from + frame * FRAME;
            int end = Math.min(to, start + FRAME);
            long min = values[start];
            long max = min;
            for (int i = start + 1; i < end; i++) {
                min = Math.min(min, values[i]);
                max = Math.max(max, values[i]);
            }
            minimums[frame] = min;
            int width = Long.SIZE - Long.numberOfLeadingZeros(max - min);
            widths[frame] = width > MAX_PACKED_WIDTH ? Long.SIZE : width;
            if (tight && width > 1 && width <= MAX_PACKED_WIDTH) {
                outliers = outliers == null ? new Outliers(to - start) : outliers;
                widths[frame] = outliers.trim(values, start, end, min, width);
                marked[frame] = widths[frame] < width ? 1 : 0;
            }
            wordCount += words(end - start, widths[frame]);
            constant &= min == max && min == minimums[0];
        }
        if (constant) {
            out.putNumber(CONSTANT);
            out.putNumber(frames == 0 ? 0 : minimums[0]);
            return;
        }
        outliers = outliers == null || outliers.isEmpty() ? null : outliers;
        out.putNumber(outliers == null ? FRAMED : TRIMMED);
        write(out, minimums);
        write(out, widths);
        long[] words = new long[wordCount + 1];
        for (int frame = 0, word = 0; frame < frames; word += (int) widths[frame++]) {
            int start = from + frame * FRAME;
            if (widths[frame] > 0) {
                pack(values, start, Math.min(to, start + FRAME), minimums[frame], (int) widths[frame], words, word);
            }
        }
        out.putWords(words, wordCount);
        if (outliers != null) {
            write(out, marked);
            outliers.write(out);
        }
    }

    static long[] read(ChunkReader in, int count) {
        return read(in, count, RowSelection.stretch(0, count));
    }

    /** Reads some values of a sequence of {@code count}, and moves past all of it. */
    static long[] read(ChunkReader in, int count, RowSelection selection) {
        long form = in.number();
        if (form != CONSTANT) {
            return new Frames(in, count, selection, form == TRIMMED).unpack();
        }
        long[] values = new long[selection.count()];
        Arrays.fill(values, in.number());
        return values;
    }

    /** As {@link #read}, for a sequence of ids. */
    static int[] readIds(ChunkReader in, int count, RowSelection selection) {
        if (selection.count() < FRAME || selection.count() * SPARSE < selection.to() - selection.from()) {
            return Cuboid.narrow(read(in, count, selection));
        }
        long form = in.number();
        if (form == CONSTANT) {
            int[] ids = new int[selection.count()];
            Arrays.fill(ids, in.count());
            return ids;
        }
        int first = selection.from() / FRAME * FRAME;
        int[] stretch = new Frames(in, count, RowSelection.stretch(first, selection.to()), form == TRIMMED).unpackIds();
        return selection.outOf(stretch, first);
    }

    /** The rows of a stretch that hold one of a few values; null if none do. All values must be ids. */
    static @Nullable RowSelection find(ChunkReader in, int count, RowSelection stretch, int[] wanted) {
        long form = in.number();
        if (form != CONSTANT) {
            return new Frames(in, count, stretch, form == TRIMMED).find(wanted);
        }
        return Ints.contains(wanted, in.count()) ? stretch : null;
    }

    static int words(int values, long width) {
        return (values * (int) width + Long.SIZE - 1) / Long.SIZE;
    }

    private static void pack(long[] values, int from, int to, long min, int width, long[] words, int firstWord) {
        int word = firstWord;
        long pending = 0;
        int used = 0;
        long mask = mask(width);
        for (int i = from; i < to; i++) {
            long offset = (values[i] - min) & mask;
            pending |= offset << used;
            used += width;
            if (used >= Long.SIZE) {
                words[word++] = pending;
                used -= Long.SIZE;
                pending = (offset >>> 1) >>> (width - used - 1);
            }
        }
        words[word] = pending;
    }

    static long mask(int width) {
        return width == Long.SIZE ? -1 : (1L << width) - 1;
    }
}
