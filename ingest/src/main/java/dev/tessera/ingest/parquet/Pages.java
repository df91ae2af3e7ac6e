package dev.tessera.ingest.parquet;

import static java.util.Objects.requireNonNull;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.google.common.io.ByteStreams;
import dev.tessera.ingest.format.FileSlice;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads the pages of a column chunk one at a time, checks their checksums and decompresses them. */
final class Pages implements Closeable {
    private static final int MAX_PAGE_BYTES = 1 << 30;

    private static final int HEADER_BUFFER_BYTES = 4096;
    private static final int READ_BYTES = 128 << 10;

    private final FileSlice file;
    private final ColumnMetaData chunk;
    private @Nullable InputStream in;
    /** The length of the last page's body, if it was not asked for. */
    private long unread;

    private byte[] stored = {};
    private byte[] plain = {};

    /** Opens the file only once a page is asked for. */
    Pages(FileSlice file, ColumnMetaData chunk) {
        this.file = file;
        this.chunk = chunk;
    }

    static long start(ColumnMetaData chunk) {
        long dictionary = chunk.getDictionary_page_offset();
        long data = chunk.getData_page_offset();
        return dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data;
    }

    /** Moves to the next page. */
    PageHeader next() throws IOException {
        if (in == null) {
            in = new BufferedInputStream(file.open(start(chunk)), HEADER_BUFFER_BYTES);
        }
        ByteStreams.skipFully(in, unread);
        PageHeader header = Util.readPageHeader(in);
        unread = header.getCompressed_page_size();
        int size = header.getUncompressed_page_size();
        if (unread < 0 || unread > Math.min(file.length(), MAX_PAGE_BYTES) || size < 0 || size > MAX_PAGE_BYTES) {
            throw new IOException(
                    "a page of " + name() + " is damaged, or larger than " + (MAX_PAGE_BYTES >> 20) + " MB");
        }
        return header;
    }

    /** The last page's body: little-endian, padded for {@link HybridRuns}, and good until the next is read. */
    ByteBuffer body(PageHeader header) throws IOException {
        int length = header.getCompressed_page_size();
        int size = header.getUncompressed_page_size();
        stored = atLeast(stored, length);
        // A channel reads through a native buffer as large as the request, which should stay in the processor's cache.
        for (int at = 0; at < length; at += READ_BYTES) {
            ByteStreams.readFully(requireNonNull(in), stored, at, Math.min(READ_BYTES, length - at));
        }
        unread = 0;

        verify(header);
        DataPageHeaderV2 second = header.getData_page_header_v2();
        // A page of the second version keeps its levels uncompressed, in front.
        int levels = second == null
                ? 0
                : second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
        if (chunk.getCodec() == CompressionCodec.UNCOMPRESSED || (second != null && !second.isIs_compressed())) {
            return ByteBuffer.wrap(stored, 0, length).order(ByteOrder.LITTLE_ENDIAN);
        }
        plain = atLeast(plain, size);
        System.arraycopy(stored, 0, plain, 0, levels);
        if (size > levels && decompress(levels, length - levels, size - levels) != size - levels) {
            throw new IOException("a page of " + name() + " is cut short");
        }
        return ByteBuffer.wrap(plain, 0, size).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void close() throws IOException {
        file.reuse().release(stored);
        file.reuse().release(plain);
        stored = new byte[0];
        plain = stored;
        IOUtils.close(in);
    }

    private void verify(PageHeader header) throws IOException {
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(stored, 0, header.getCompressed_page_size());
            if ((int) crc.getValue() != header.getCrc()) {
                throw new IOException("a page of " + name() + " fails its checksum");
            }
        }
    }

    private int decompress(int offset, int length, int size) throws IOException {
        InputStream source = new ByteArrayInputStream(stored, offset, length);
        return switch (chunk.getCodec()) {
            case SNAPPY -> NativeCodecs.snappy(stored, offset, length, plain, size);
            case LZ4_RAW -> new Lz4Decompressor().decompress(stored, offset, length, plain, offset, size);
            case ZSTD -> NativeCodecs.zstd(stored, offset, length, plain, size);
            case GZIP -> drain(new GZIPInputStream(source, 1 << 16), offset, size);
            case LZ4 -> drain(new Lz4HadoopStreams().createInputStream(source), offset, size);
            case LZO -> drain(new LzoHadoopStreams().createInputStream(source), offset, size);
            case BROTLI -> {
                Brotli4jLoader.ensureAvailability();
                yield drain(new BrotliInputStream(source), offset, size);
            }
            case UNCOMPRESSED -> throw new IllegalStateException("the page is not compressed");
        };
    }

    private int drain(InputStream decompressed, int offset, int size) throws IOException {
        try (decompressed) {
            return decompressed.readNBytes(plain, offset, size);
        }
    }

    private String name() {
        return "column " + String.join(".", chunk.getPath_in_schema());
    }

    private byte[] atLeast(byte[] buffer, int length) {
        if (buffer.length - HybridRuns.PADDING >= length) {
            return buffer;
        }
        byte[] larger = file.reuse().take(length + HybridRuns.PADDING);
        file.reuse().release(buffer);
        return larger;
    }
}
