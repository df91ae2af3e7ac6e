package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Batches on disk, made by {@link Budget#spillFile}. The file has no name once it is open, so the system removes it however
 * the process ends. Safe for many threads.
 */
final class SpillFile implements AutoCloseable {
    private final Budget budget;
    private final FileChannel channel;

    /** Where each batch starts, and where the last ends. */
    private final LongArrayList bounds = LongArrayList.of(0);

    private boolean closed;

    SpillFile(Path folder, Budget budget) {
        this.budget = budget;
        try {
            Files.createDirectories(folder);
            this.channel = FileChannel.open(
                    Files.createTempFile(folder, "query", ".spill"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void add(ColumnBatch batch) {
        budget.check();
        ByteBuffer bytes = BatchCodec.write(batch);
        long start = claim(bytes.remaining());
        try {
            while (bytes.hasRemaining()) {
                channel.write(bytes, start + bytes.position());
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    synchronized int batches() {
        return bounds.size() - 1;
    }

    ColumnBatch read(int batch) {
        budget.check();
        long start = bound(batch);
        ByteBuffer bytes = ByteBuffer.allocate((int) (bound(batch + 1) - start));
        try {
            while (bytes.hasRemaining()) {
                if (channel.read(bytes, start + bytes.position()) < 0) {
                    throw new EOFException("the file ends early");
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return BatchCodec.read(bytes.flip());
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            budget.forget(this, bound(batches()));
            try {
                channel.close();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private synchronized long bound(int index) {
        return bounds.getLong(index);
    }

    private synchronized long claim(int length) {
        long start = bound(batches());
        if (!closed) {
            budget.takeDisk(length);
            bounds.add(start + length);
        }
        return start;
    }

    private TesseraException failure(IOException cause) {
        // Cancelling a query closes its files under it.
        budget.check();
        return new TesseraException(
                ErrorCode.LIMIT_EXCEEDED,
                "The query does not fit in memory, and the server cannot keep its rows in the cache folder: "
                        + cause.getMessage(),
                cause);
    }
}
