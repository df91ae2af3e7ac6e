package dev.tessera.store.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.segment.Blob;
import dev.tessera.store.cache.BlockCache;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Where a blob lies in its table.
 *
 * <h2>Format, version 1</h2>
 *
 * <p>A blob is cut into cells of 64 KiB, each a run of its blocks and a row of its own. 1,024 cells make a <i>stripe</i>,
 * whose rows are adjacent. The salt scatters blobs, and the stripes of a large one, evenly over the regions.
 *
 * <pre>
 * row:      salt (2 bytes, from the key's hash and the stripe's number), key in UTF-8, 0, cell number (4 bytes)
 * family d: the cell's bytes
 * family m: only in the row of cell 0: format version (1 byte), the blob's length (8); listing reads nothing else
 * </pre>
 *
 * <p>Qualifiers are empty, and numbers big-endian.
 */
final class RowKeys {
    static final int CELL_BYTES = BlockCache.BLOCK_BYTES;
    static final int STRIPE_CELLS = 1024;
    static final int SALTS = 1 << Short.SIZE;

    private static final byte VERSION = 1;
    /** The salts' range divided by the golden ratio, which spreads any number of consecutive stripes evenly. */
    private static final int STRIPE_STEP = 40_503;

    private final byte[] key;
    private final int hash;

    /** A table's column families. */
    enum Family {
        DATA("d"),
        META("m");

        private final String name;

        Family(String name) {
            this.name = name;
        }

        byte[] bytes() {
            return Bytes.toBytes(name);
        }
    }

    RowKeys(String key) {
        this.key = key.getBytes(UTF_8);
        this.hash = Hashing.murmur3_32_fixed().hashBytes(this.key).asInt();
    }

    byte[] row(int cell) {
        return ByteBuffer.allocate(Short.BYTES + key.length + 1 + Integer.BYTES)
                .putShort((short) (hash + cell / STRIPE_CELLS * STRIPE_STEP))
                .put(key)
                .put((byte) 0)
                .putInt(cell)
                .array();
    }

    static String keyOf(byte[] row) {
        return new String(row, Short.BYTES, row.length - Short.BYTES - 1 - Integer.BYTES, UTF_8);
    }

    /** The least row with a salt. */
    static byte[] boundary(int salt) {
        return Bytes.toBytes((short) salt);
    }

    /** The salt of a region's first or last row, which is empty at the table's ends. */
    static int saltOf(byte[] row, int ifEmpty) {
        return row.length == 0 ? ifEmpty : Short.toUnsignedInt(Bytes.toShort(Arrays.copyOf(row, Short.BYTES)));
    }

    static int cellCount(long length) {
        return Math.toIntExact((length + CELL_BYTES - 1) / CELL_BYTES);
    }

    static byte[] cell(Blob content, int cell) {
        long start = cell * (long) CELL_BYTES;
        byte[] bytes = new byte[(int) Math.min(CELL_BYTES, content.length() - start)];
        content.read(start, bytes.length).get(bytes);
        return bytes;
    }

    static byte[] meta(long length) {
        return ByteBuffer.allocate(1 + Long.BYTES).put(VERSION).putLong(length).array();
    }

    static long lengthIn(byte[] meta) {
        if (meta[0] != VERSION) {
            throw new TesseraException(
                    ErrorCode.CORRUPT, "it holds format version " + meta[0] + ", and this release reads " + VERSION);
        }
        return Bytes.toLong(meta, 1);
    }
}
