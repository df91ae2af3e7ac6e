package dev.tessera.core.segment;

import static dev.tessera.core.segment.PackedLongs.FRAME;

/** What {@link Outliers} wrote, as far as a selection spans it. */
final class HighBits {
    private final RowSelection selection;
    private final long[] marks;
    /** For each frame, how many values of earlier ones have high bits. */
    private final int[] before;
    /** The rank of the first of the highs. */
    private final int first;

    private final long[] highs;

    HighBits(ChunkReader in, int frames, RowSelection selection) {
        long[] marked = PackedLongs.read(in, frames);
        this.selection = selection;
        this.marks = new long[frames];
        this.before = new int[frames + 1];
        for (int frame = 0; frame < frames; frame++) {
            marks[frame] = marked[frame] == 0 ? 0 : in.word();
            before[frame + 1] = before[frame] + Long.bitCount(marks[frame]);
        }
        this.first = rank(selection.from());
        this.highs = PackedLongs.read(in, before[frames], RowSelection.stretch(first, rank(selection.to())));
    }

    boolean inFrame(int frame) {
        return marks[frame] != 0;
    }

    /** Of some picked values of a frame, a bit each, those that have just these high bits. */
    long retain(int frame, long values, long high) {
        if (high == 0) {
            return values & ~marks[frame];
        }
        long kept = 0;
        for (long left = values & marks[frame]; left != 0; left &= left - 1) {
            int place = Long.numberOfTrailingZeros(left);
            kept |= highs[rank(frame * FRAME + place) - first] == high ? 1L << place : 0;
        }
        return kept;
    }

    /** Completes the picked values, given the widths of all frames. */
    void addTo(long[] values, long[] widths) {
        int[] rows = selection.rows();
        if (rows != null) {
            for (int i = 0; i < values.length; i++) {
                int frame = rows[i] / FRAME;
                if ((marks[frame] >>> rows[i] & 1) != 0) {
                    values[i] += highs[rank(rows[i]) - first] << widths[frame];
                }
            }
            return;
        }
        for (int frame = selection.from() / FRAME, next = 0; next < highs.length; frame++) {
            int start = frame * FRAME - selection.from();
            long left = start < 0 ? marks[frame] & (-1L << -start) : marks[frame];
            for (int width = (int) widths[frame]; left != 0 && next < highs.length; left &= left - 1) {
                values[start + Long.numberOfTrailingZeros(left)] += highs[next++] << width;
            }
        }
    }

    /** The same for the ids of a stretch that starts with a frame. */
    void addTo(int[] ids, long[] widths) {
        for (int frame = selection.from() / FRAME, start = 0, next = 0; next < highs.length; frame++, start += FRAME) {
            int width = (int) widths[frame];
            for (long left = marks[frame]; left != 0 && next < highs.length; left &= left - 1) {
                ids[start + Long.numberOfTrailingZeros(left)] += (int) highs[next++] << width;
            }
        }
    }

    /** How many values before this one have high bits. */
    private int rank(int row) {
        int frame = row / FRAME;
        return frame == marks.length ? before[frame] : before[frame] + Long.bitCount(marks[frame] & ~(-1L << row));
    }
}
