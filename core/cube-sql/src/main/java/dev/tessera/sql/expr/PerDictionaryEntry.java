package dev.tessera.sql.expr;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates an expression of one column once for each entry of that column's dictionary, where that is less work. */
final class PerDictionaryEntry implements Evaluator {
    private final int column;
    private final Evaluator body;
    private @Nullable Vector dictionary;
    private @Nullable Vector results;
    private long rowsSeen;
    private boolean someEntryFails;

    /** The body takes batches of that one column. */
    PerDictionaryEntry(int column, Evaluator body) {
        this.column = column;
        this.body = body;
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        Vector known = perEntry(batch);
        return known != null ? known : body.evaluate(alone(batch.column(column)));
    }

    @Override
    public Vector evaluateNarrow(ColumnBatch batch) {
        Vector known = perEntry(batch);
        return known != null ? known : body.evaluateNarrow(alone(batch.column(column)));
    }

    @Override
    public int @Nullable [] refine(ColumnBatch batch, int @Nullable [] rows) {
        Vector known = perEntry(batch);
        return known != null ? Vectors.trueRows(known, rows) : body.refine(alone(batch.column(column)), rows);
    }

    private @Nullable Vector perEntry(ColumnBatch batch) {
        Vector input = batch.column(column);
        if (input instanceof DictionaryVector encoded) {
            Vector perEntry = resultsFor(encoded);
            if (perEntry != null) {
                return new DictionaryVector(perEntry, encoded.ids(), encoded.size());
            }
        }
        return null;
    }

    @Override
    public int[] matches(ColumnBatch batch) {
        Vector input = batch.column(column);
        if (!(input instanceof DictionaryVector encoded) || !(resultsFor(encoded) instanceof LongVector perEntry)) {
            return body.matches(new ColumnBatch(List.of(input), input.size()));
        }
        long[] truth = perEntry.values();
        int[] ids = encoded.ids();
        int[] rows = new int[encoded.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            rows[count] = row;
            count += (int) truth[ids[row]];
        }
        return count == rows.length ? rows : Arrays.copyOf(rows, count);
    }

    @SuppressWarnings("ReferenceEquality") // Batches that share a dictionary share the object.
    private @Nullable Vector resultsFor(DictionaryVector input) {
        Vector entries = input.dictionary();
        if (entries != dictionary) {
            dictionary = entries;
            results = null;
            rowsSeen = 0;
            someEntryFails = false;
        }
        rowsSeen += input.size();
        if (results == null && !someEntryFails && 2 * rowsSeen >= entries.size()) {
            try {
                results = body.evaluate(alone(entries)).flatten();
            } catch (TesseraException e) {
                // Perhaps no row uses that entry. If one does, evaluating the rows fails in the same way.
                someEntryFails = true;
            }
        }
        return results;
    }

    private static ColumnBatch alone(Vector values) {
        return new ColumnBatch(List.of(values), values.size());
    }
}
