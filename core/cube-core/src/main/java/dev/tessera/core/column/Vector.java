package dev.tessera.core.column;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch. A vector and its arrays never change once it is handed on, so they are shared freely. Arrays
 * may be longer than the vector.
 */
public sealed interface Vector permits LongVector, BytesVector, DictionaryVector, CollectionVector {
    DataType type();

    int size();

    boolean isNull(int row);

    /** False only if no row is NULL. */
    default boolean mayHaveNulls() {
        if (this instanceof DictionaryVector encoded) {
            return encoded.dictionary().mayHaveNulls();
        }
        return this instanceof LongVector numbers
                ? numbers.nulls() != null
                : this instanceof BytesVector text && text.nulls() != null;
    }

    /** The boxed value (see {@link Values}); not for hot loops. */
    @Nullable
    Object value(int row);

    /** A copy of the first {@code count} listed rows, in that order. */
    Vector select(int[] rows, int count);

    /** The same values without a dictionary. */
    default Vector flatten() {
        return this;
    }

    long memoryBytes();

    /** A boxed value repeated. */
    static Vector constant(DataType type, @Nullable Object value, int size) {
        VectorBuilder single = new VectorBuilder(type, 1);
        single.appendValue(value);
        return new DictionaryVector(single.build(), new int[size], size);
    }

    /** The rows of all vectors in turn, without a dictionary; there must be at least one vector. */
    static Vector concat(List<? extends Vector> vectors) {
        return Concatenation.of(vectors);
    }
}
