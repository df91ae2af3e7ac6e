package dev.tessera.core.group;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the distinct values of one column from 0, in order of first sight; NULL is a value like any other. Entries of a
 * {@link DictionaryVector}'s dictionary are hashed once each, when first used. Not thread-safe.
 */
public final class ValueDictionary {
    private static final long SPARSE = 64;

    private final VectorBuilder values;
    private final LongIdTable longs = new LongIdTable();
    private final BytesIdTable bytes;
    private int nullId = -1;
    private @Nullable Vector offered;
    private @Nullable Vector translated;
    /** For each entry of {@code translated}, its id here plus one; zero if not yet known. */
    private int[] translation = {};

    public ValueDictionary(DataType type) {
        this.values = new VectorBuilder(type, 16);
        this.bytes = new BytesIdTable(values);
    }

    /** Each row's id, adding new values. */
    public int[] encode(Vector column) {
        if (!(column instanceof DictionaryVector encoded)) {
            return idsOf(column, true);
        }
        Vector dictionary = encoded.dictionary();
        if (dictionary != translated && dictionary.size() > SPARSE * encoded.size() && dictionary != offered) {
            // A table for a large dictionary pays only if more batches use it.
            offered = dictionary;
            return idsOf(encoded.flatten(), true);
        }
        if (dictionary != translated) {
            translated = dictionary;
            translation = new int[dictionary.size()];
        }
        int[] known = translation;
        int[] entries = encoded.ids();
        int[] ids = new int[encoded.size()];
        for (int row = 0; row < ids.length; row++) {
            int entry = entries[row];
            if (known[entry] == 0) {
                known[entry] = idOf(dictionary, entry, true) + 1;
            }
            ids[row] = known[entry] - 1;
        }
        return ids;
    }

    /** Each row's id, or -1 for a value not seen. Changes nothing, so threads may share a finished dictionary. */
    public int[] find(Vector column) {
        if (column instanceof DictionaryVector encoded && encoded.dictionary().size() < encoded.size()) {
            return Rows.select(idsOf(encoded.dictionary(), false), encoded.ids(), encoded.size());
        }
        return idsOf(column.flatten(), false);
    }

    public int size() {
        return values.size();
    }

    /** The values so far, by id. */
    public Vector values() {
        return values.build();
    }

    public long memoryBytes() {
        return values().memoryBytes() + longs.memoryBytes() + bytes.memoryBytes() + 4L * translation.length;
    }

    private int[] idsOf(Vector column, boolean add) {
        int[] ids = new int[column.size()];
        if (column instanceof LongVector numbers && numbers.nulls() == null) {
            long[] keys = numbers.values();
            for (int row = 0; row < ids.length; row++) {
                if (add && row % LongIdTable.PREFETCHED_ROWS == 0) {
                    longs.prefetch(keys, row, Math.min(ids.length, row + LongIdTable.PREFETCHED_ROWS));
                }
                ids[row] = idOf(keys[row], add);
            }
            return ids;
        }
        if (add && column instanceof BytesVector text && text.nulls() == null) {
            return bytes.addAll(text);
        }
        for (int row = 0; row < ids.length; row++) {
            ids[row] = idOf(column, row, add);
        }
        return ids;
    }

    private int idOf(Vector column, int row, boolean add) {
        if (column instanceof BytesVector text) {
            return text.isNull(row)
                    ? idOfNull(add)
                    : bytes.idOf(text.bytes(), text.offsets()[row], text.offsets()[row + 1], add);
        }
        LongVector numbers = (LongVector) column;
        if (numbers.isNull(row)) {
            return idOfNull(add);
        }
        return idOf(numbers.values()[row], add);
    }

    private int idOf(long value, boolean add) {
        int id = add ? longs.add(value, values.size()) : longs.find(value);
        if (id == values.size()) {
            values.appendLong(value);
        }
        return id;
    }

    private int idOfNull(boolean add) {
        if (nullId < 0 && add) {
            nullId = values.size();
            values.appendNull();
        }
        return nullId;
    }
}
