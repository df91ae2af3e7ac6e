package dev.tessera.core.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A local file, mapped into memory. It stays readable after the file is moved or deleted. */
public final class MappedBlob implements Blob {
    private static final int WINDOW = 1 << 30;

    private final List<ByteBuffer> windows = new ArrayList<>();
    private final long length;

    public MappedBlob(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            length = channel.size();
            for (long start = 0; start <= length; start += WINDOW) {
                windows.add(channel.map(FileChannel.MapMode.READ_ONLY, start, Math.min(WINDOW, length - start)));
            }
        }
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public ByteBuffer read(long offset, int count) {
        int start = (int) (offset % WINDOW);
        int inWindow = Math.min(count, WINDOW - start);
        ByteBuffer head = windows.get((int) (offset / WINDOW)).slice(start, inWindow);
        if (inWindow == count) {
            return head;
        }
        return ByteBuffer.allocate(count)
                .put(head)
                .put(read(offset + inWindow, count - inWindow))
                .flip();
    }
}
