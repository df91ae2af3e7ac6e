package dev.tessera.dict;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.Rows;
import java.util.Arrays;

/** Values with their hashes. The hash is part of the stored format: its low half chooses the shard, its high half sorts snapshots. */
record Keys(BytesVector values, long[] hashes) {
    private static final HashFunction HASH = Hashing.farmHashFingerprint64();

    static Keys of(BytesVector values) {
        long[] hashes = new long[values.size()];
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] = HASH.hashBytes(values.bytes(), values.offsets()[row], values.length(row))
                    .asLong();
        }
        return new Keys(values, hashes);
    }

    int size() {
        return hashes.length;
    }

    int hash(int row) {
        return (int) (hashes[row] >>> 32);
    }

    /** The rows of one of so many shards. */
    int[] rowsOf(int shard, int shards) {
        if (shards == 1) {
            return Rows.range(0, size());
        }
        int[] rows = new int[size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            rows[count] = row;
            count += Integer.remainderUnsigned((int) hashes[row], shards) == shard ? 1 : 0;
        }
        return Arrays.copyOf(rows, count);
    }

    /** The rows in the order of snapshots, but for equal hashes. */
    int[] rowsByHash() {
        long[] sorted = new long[size()];
        Arrays.setAll(sorted, row -> ((long) (hash(row) ^ Integer.MIN_VALUE) << 32) | row);
        Arrays.sort(sorted);
        int[] rows = new int[sorted.length];
        Arrays.setAll(rows, index -> (int) sorted[index]);
        return rows;
    }

    /** The rows must ascend. */
    Keys select(int[] rows, int count) {
        if (count == size() && values.nulls() == null && values.offsets()[0] == 0) {
            return this;
        }
        long[] selected = new long[count];
        Arrays.setAll(selected, index -> hashes[rows[index]]);
        return new Keys(values.select(rows, count), selected);
    }
}
