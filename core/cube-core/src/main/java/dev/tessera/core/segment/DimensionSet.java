package dev.tessera.core.segment;

import dev.tessera.core.column.Rows;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** An immutable set of dimension numbers: a point of the lattice. */
public final class DimensionSet {
    public static final DimensionSet EMPTY = of();

    private final long[] words;
    private final int[] indexes;

    private DimensionSet(BitSet bits) {
        this.words = bits.toLongArray();
        this.indexes = new int[bits.cardinality()];
        for (int i = 0, index = -1; i < indexes.length; i++) {
            index = bits.nextSetBit(index + 1);
            indexes[i] = index;
        }
    }

    public static DimensionSet of(BitSet bits) {
        return new DimensionSet(bits);
    }

    public static DimensionSet of(int... indexes) {
        BitSet bits = new BitSet();
        for (int index : indexes) {
            bits.set(index);
        }
        return of(bits);
    }

    public static DimensionSet firstN(int count) {
        return of(Rows.range(0, count));
    }

    /** Ascending; the caller must not change the array. */
    public int[] indexes() {
        return indexes;
    }

    public int size() {
        return indexes.length;
    }

    /** The place of a dimension among {@link #indexes}, or a negative number. */
    public int position(int index) {
        return Arrays.binarySearch(indexes, index);
    }

    public boolean contains(int index) {
        return position(index) >= 0;
    }

    public boolean containsAll(DimensionSet other) {
        for (int word = 0; word < other.words.length; word++) {
            if (word >= words.length || (other.words[word] & ~words[word]) != 0) {
                return false;
            }
        }
        return true;
    }

    public DimensionSet union(DimensionSet other) {
        BitSet bits = BitSet.valueOf(words);
        bits.or(BitSet.valueOf(other.words));
        return of(bits);
    }

    public DimensionSet without(DimensionSet other) {
        BitSet bits = BitSet.valueOf(words);
        bits.andNot(BitSet.valueOf(other.words));
        return of(bits);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DimensionSet set && Arrays.equals(words, set.words);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(words);
    }

    @Override
    public String toString() {
        return Arrays.toString(indexes);
    }
}
