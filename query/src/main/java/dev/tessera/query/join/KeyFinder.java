package dev.tessera.query.join;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's way into a {@link JoinIndex}. It looks up each entry of a dictionary once, when enough rows have used it. */
public final class KeyFinder {
    private final JoinIndex index;
    private @Nullable Vector dictionary;
    private long rowsOfDictionary;
    private int @Nullable [] entries;

    public KeyFinder(JoinIndex index) {
        this.index = index;
    }

    /** For each key its first entry, or -1. The array is the caller's. */
    @SuppressWarnings("ReferenceEquality") // Batches that share a dictionary share the object.
    public int[] find(ColumnBatch keys) {
        if (keys.columns().size() != 1 || !(keys.column(0) instanceof DictionaryVector encoded)) {
            return index.find(keys);
        }
        Vector values = encoded.dictionary();
        if (values != dictionary) {
            dictionary = values;
            rowsOfDictionary = 0;
            entries = null;
        }
        rowsOfDictionary += keys.size();
        if (entries == null && rowsOfDictionary >= values.size()) {
            entries = index.find(new ColumnBatch(List.of(values), values.size()));
        }
        return entries == null ? index.find(keys) : Rows.select(entries, encoded.ids(), keys.size());
    }
}
