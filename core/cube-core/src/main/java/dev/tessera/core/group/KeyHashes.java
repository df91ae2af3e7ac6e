package dev.tessera.core.group;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.Arrays;

/** Hashes rows by their keys. Equal keys hash alike in any process, with or without a dictionary. */
public final class KeyHashes {
    private static final long OF_NULL = 0x5BD1E9955BD1E995L;

    private KeyHashes() {}

    /** Each row's partition, below {@code count}. Rows that share a partition under one seed are spread by another. */
    public static int[] partitions(ColumnBatch keys, int count, int seed) {
        long[] hashes = new long[keys.size()];
        Arrays.fill(hashes, BytesIdTable.mix(seed + 1L));
        for (Vector column : keys.columns()) {
            long[] own = hashes(column);
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = BytesIdTable.mix(hashes[row] + own[row]);
            }
        }
        int[] partitions = new int[hashes.length];
        for (int row = 0; row < hashes.length; row++) {
            partitions[row] = (int) ((((hashes[row] * LongIdTable.GOLDEN) >>> 32) * count) >>> 32);
        }
        return partitions;
    }

    private static long[] hashes(Vector column) {
        if (column instanceof DictionaryVector encoded && encoded.dictionary().size() < encoded.size()) {
            return LongVector.of(DataType.BIGINT, hashes(encoded.dictionary()))
                    .select(encoded.ids(), encoded.size())
                    .values();
        }
        Vector flat = column.flatten();
        if (flat instanceof LongVector numbers && numbers.nulls() == null) {
            return numbers.values();
        }
        long[] hashes = new long[flat.size()];
        for (int row = 0; row < hashes.length; row++) {
            if (flat.isNull(row)) {
                hashes[row] = OF_NULL;
            } else if (flat instanceof BytesVector text) {
                hashes[row] = BytesIdTable.hash(text.bytes(), text.offsets()[row], text.offsets()[row + 1]);
            } else {
                hashes[row] = ((LongVector) flat).values()[row];
            }
        }
        return hashes;
    }
}
