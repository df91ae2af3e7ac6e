package dev.tessera.ingest.text;

import dev.tessera.ingest.row.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Splits bytes into lines, a block at a time, without copying them. A line ends with LF, CR or both. Of a line past
 * {@link Limits#RECORD_BYTES} only enough is kept to show that it is too long.
 */
final class LineBlocks implements Closeable {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final int BLOCK_BYTES = 4 << 20;

    private final InputStream in;
    private final int[] starts;
    private final int[] ends;
    private byte[] bytes = new byte[1 << 16];
    private int at;
    private int filled;
    private int count;
    private long before;
    private boolean ended;
    private boolean afterReturn;
    private boolean inLongLine;

    LineBlocks(InputStream in, int mostLines) {
        this.in = in;
        this.starts = new int[mostLines];
        this.ends = new int[mostLines];
    }

    /** Moves to the next block, which has at least one line; false at the end. */
    boolean advance() throws IOException {
        before += count;
        count = 0;
        for (findLines(); count == 0; findLines()) {
            if (filled - at > (ended ? 0 : Limits.RECORD_BYTES)) {
                addLine(filled);
                at = filled;
                inLongLine = true;
                return true;
            } else if (ended) {
                return false;
            }
            fill();
        }
        return true;
    }

    int count() {
        return count;
    }

    /** The lines of all earlier blocks. */
    long before() {
        return before;
    }

    byte[] bytes() {
        return bytes;
    }

    int start(int line) {
        return starts[line];
    }

    int end(int line) {
        return ends[line];
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void findLines() {
        for (int end = lineEnd(); end < filled && count < starts.length; end = lineEnd()) {
            boolean secondHalf = afterReturn && end == at && bytes[end] == '\n';
            if (!secondHalf && !inLongLine) {
                addLine(end);
            }
            inLongLine = false;
            afterReturn = bytes[end] == '\r';
            at = end + 1;
        }
        if (inLongLine) {
            at = filled;
        }
    }

    private int lineEnd() {
        int end = at;
        while (end < filled && bytes[end] != '\n' && bytes[end] != '\r') {
            end++;
            // Skips eight bytes at a time while none is as low as CR.
            while (end + Long.BYTES <= filled && !hasLowByte((long) LONGS.get(bytes, end))) {
                end += Long.BYTES;
            }
        }
        return end;
    }

    private static boolean hasLowByte(long word) {
        return ((word - ONES * ('\r' + 1)) & ~word & (ONES << 7)) != 0;
    }

    private void addLine(int end) {
        starts[count] = at;
        ends[count++] = end;
    }

    private void fill() throws IOException {
        int left = filled - at;
        boolean grow = filled == bytes.length && (bytes.length < BLOCK_BYTES || left > bytes.length / 2);
        byte[] target = grow ? new byte[Math.max(BLOCK_BYTES, 2 * bytes.length)] : bytes;
        System.arraycopy(bytes, at, target, 0, left);
        bytes = target;
        at = 0;
        filled = left + in.readNBytes(bytes, left, bytes.length - left);
        ended = filled < bytes.length;
    }
}
