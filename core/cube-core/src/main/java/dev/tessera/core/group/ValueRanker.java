package dev.tessera.core.group;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Ranks the values of a vector, NULL first. */
final class ValueRanker {
    private static final int LEADING_BYTES = 7;

    private ValueRanker() {}

    static Ranking rank(Vector values) {
        if (values instanceof DictionaryVector encoded && encoded.dictionary().size() < encoded.size()) {
            Ranking entries = rank(encoded.dictionary());
            int[][] ids = {Rows.select(entries.ranks(), encoded.ids(), encoded.size())};
            return Ranking.ofIds(ids, new int[] {entries.count()}, encoded.size());
        }
        Vector flat = values.flatten();
        return flat instanceof BytesVector text ? rankBytes(text) : rankLongs((LongVector) flat);
    }

    private static Ranking rankLongs(LongVector numbers) {
        int size = numbers.size();
        long min = Arrays.stream(numbers.values(), 0, size).min().orElse(0);
        int[] present = new int[size];
        int[] high = new int[size];
        int[] low = new int[size];
        long usedBits = 0;
        for (int row = 0; row < size; row++) {
            present[row] = numbers.isNull(row) ? 0 : 1;
            long offset = numbers.isNull(row) ? 0 : numbers.values()[row] - min;
            high[row] = (int) (offset >>> 32);
            low[row] = (int) offset;
            usedBits |= offset;
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(usedBits);
        KeyRanker ranker = new KeyRanker(size);
        ranker.append(present, numbers.nulls() == null ? 0 : 1);
        ranker.append(high, bits - Integer.SIZE);
        ranker.append(low, Math.min(bits, Integer.SIZE));
        return ranker.rank();
    }

    /** Ranks by the first bytes that differ, and compares only the values that tie on those. */
    private static Ranking rankBytes(BytesVector text) {
        Ranking leading = rankLongs(leadingBytes(text));
        int[] rows = leading.sortedRows();
        int[] ranks = new int[rows.length];
        int count = 0;
        for (int from = 0, to = 1; from < rows.length; from = to++) {
            while (to < rows.length && leading.ranks()[rows[to]] == leading.ranks()[rows[from]]) {
                to++;
            }
            if (to - from > 1) {
                // A merge sort, because dictionaries that are being merged arrive as sorted runs.
                int[] ties = Arrays.copyOfRange(rows, from, to);
                IntArrays.mergeSort(ties, (left, right) -> compare(text, left, right));
                System.arraycopy(ties, 0, rows, from, ties.length);
            }
            for (int i = from; i < to; i++) {
                count += i == from || compare(text, rows[i - 1], rows[i]) != 0 ? 1 : 0;
                ranks[rows[i]] = count - 1;
            }
        }
        return new Ranking(ranks, count);
    }

    /** Of each value, the seven bytes after the prefix that all share, padded with zeros. */
    private static LongVector leadingBytes(BytesVector text) {
        int shared = sharedPrefix(text);
        long[] keys = new long[text.size()];
        for (int row = 0; row < keys.length; row++) {
            int from = text.offsets()[row] + shared;
            for (int at = from; at < from + LEADING_BYTES; at++) {
                keys[row] = (keys[row] << Byte.SIZE) | (at < text.offsets()[row + 1] ? text.bytes()[at] & 0xFF : 0);
            }
        }
        return new LongVector(DataType.BIGINT, keys, text.nulls(), keys.length);
    }

    private static int sharedPrefix(BytesVector text) {
        int first = IntStream.range(0, text.size())
                .filter(row -> !text.isNull(row))
                .findFirst()
                .orElse(-1);
        int shared = first < 0 ? 0 : text.length(first);
        for (int row = first + 1; row < text.size() && shared > 0; row++) {
            if (!text.isNull(row)) {
                int start = text.offsets()[first];
                int mismatch = Arrays.mismatch(
                        text.bytes(),
                        start,
                        start + shared,
                        text.bytes(),
                        text.offsets()[row],
                        text.offsets()[row + 1]);
                shared = mismatch < 0 ? shared : mismatch;
            }
        }
        return shared;
    }

    private static int compare(BytesVector text, int left, int right) {
        if (text.isNull(left) || text.isNull(right)) {
            return Boolean.compare(text.isNull(right), text.isNull(left));
        }
        return text.compare(left, text, right);
    }
}
