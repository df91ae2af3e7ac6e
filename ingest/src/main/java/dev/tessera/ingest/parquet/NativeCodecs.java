package dev.tessera.ingest.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.util.Native;
import com.google.common.base.Suppliers;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * Snappy and Zstandard in native code, which takes about 0.6 of the time that Java does. Each library is loaded on first
 * use. Where that fails, as with a temporary folder that forbids execution, Java does the work.
 */
final class NativeCodecs {
    private static final Supplier<Boolean> SNAPPY = Suppliers.memoize(() -> loads(() -> Snappy.maxCompressedLength(0)));
    private static final Supplier<Boolean> ZSTD = Suppliers.memoize(() -> loads(() -> Native.load()));

    private NativeCodecs() {}

    /** Decompresses to the same offset of the output, and returns the length. Nothing is written beyond {@code size}. */
    static int snappy(byte[] input, int offset, int length, byte[] output, int size) throws IOException {
        if (!SNAPPY.get()) {
            return new SnappyDecompressor().decompress(input, offset, length, output, offset, size);
        }
        // The library checks no bounds, and writes as much as the input declares.
        Objects.checkFromIndexSize(offset, length, input.length);
        Objects.checkFromIndexSize(offset, size, output.length);
        int declared = Snappy.uncompressedLength(input, offset, length);
        return declared == size ? Snappy.uncompress(input, offset, length, output, offset) : declared;
    }

    /** As {@link #snappy}. */
    static int zstd(byte[] input, int offset, int length, byte[] output, int size) {
        return ZSTD.get()
                ? (int) Zstd.decompressByteArray(output, offset, size, input, offset, length)
                : new ZstdDecompressor().decompress(input, offset, length, output, offset, size);
    }

    private static boolean loads(Runnable library) {
        try {
            library.run();
            return true;
        } catch (LinkageError | SnappyError unavailable) {
            return false;
        }
    }
}
