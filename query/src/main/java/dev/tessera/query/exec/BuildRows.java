package dev.tessera.query.exec;

import com.google.common.collect.Sets;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import dev.tessera.query.join.BuildKeyFilter;
import dev.tessera.query.join.JoinIndex;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The rows of a join's build side as they arrive, and what holding and indexing them will take. */
final class BuildRows {
    /** The strings of a column must fit in one array. */
    private static final long MAX_BYTES = 7L << 28;

    private final JoinLayout layout;
    private final List<ColumnBatch> batches = new ArrayList<>();
    private final Set<Vector> dictionaries = Sets.newIdentityHashSet();
    private long rows;
    private long bytes;

    BuildRows(JoinLayout layout) {
        this.layout = layout;
    }

    /** First the batches are copied into one, and then they make room for the index, which copies keys that are not numbers. */
    static long peakBytes(JoinLayout layout, long rows, long bytes) {
        // NOT IN has two more, for the rows with NULL.
        int indexes = layout.certainKeys().size() < layout.join().keys().size() ? 3 : 1;
        long index = rows * (indexes * JoinIndex.BYTES_PER_ROW + BuildKeyFilter.BYTES_PER_ROW);
        boolean numbers =
                layout.join().keys().stream().noneMatch(key -> key.left().type().storedAsBytes());
        return bytes + (numbers ? Math.max(bytes, index) : bytes + 2 * index);
    }

    /** Keeps only small dictionaries of strings: a few rows must not hold on to a large one. */
    static ColumnBatch compact(ColumnBatch batch) {
        List<Vector> columns = new ArrayList<>(batch.columns());
        columns.replaceAll(column -> column instanceof DictionaryVector encoded
                        && encoded.dictionary() instanceof BytesVector entries
                        && entries.size() <= ColumnBatch.TARGET_SIZE
                ? column
                : column.flatten());
        return new ColumnBatch(columns, batch.size());
    }

    /** Takes a {@linkplain #compact compact} batch, and reserves what the rows will take; or says no, if it has some already. */
    boolean tryAdd(ColumnBatch batch, Budget.Reservation memory) {
        long allRows = rows + batch.size();
        long allBytes = bytes;
        for (Vector column : batch.columns()) {
            allBytes += column.memoryBytes();
            if (column instanceof DictionaryVector encoded && dictionaries.add(encoded.dictionary())) {
                allBytes += encoded.dictionary().memoryBytes();
            }
        }
        long peak = peakBytes(layout, allRows, allBytes);
        boolean fits = allRows <= JoinIndex.MAX_ROWS && allBytes <= MAX_BYTES && memory.trySet(peak);
        if (!fits && rows > 0) {
            return false;
        }
        batches.add(batch);
        rows = allRows;
        bytes = allBytes;
        return true;
    }

    /** Hands the batches over, and is empty again. */
    List<ColumnBatch> take() {
        List<ColumnBatch> taken = new ArrayList<>(batches);
        batches.clear();
        dictionaries.clear();
        rows = 0;
        bytes = 0;
        return taken;
    }

    /** The same as one batch, whose columns of longs are flat. */
    ColumnBatch takeJoined(Workers workers) {
        int size = Math.toIntExact(rows);
        List<ColumnBatch> taken = take();
        if (taken.size() == 1) {
            return taken.get(0);
        }
        List<Expr> values = layout.values(layout.join().build());
        Vector[] columns = new Vector[values.size()];
        workers.run(
                workers.threadsFor(size),
                columns.length,
                (column, worker) -> columns[column] = size == 0
                        ? new VectorBuilder(values.get(column).type(), 0).build()
                        : concat(
                                taken.stream()
                                        .map(batch -> batch.column(column))
                                        .toList(),
                                size));
        return new ColumnBatch(List.of(columns), size);
    }

    /** What a joined batch holds. */
    static long memoryBytes(ColumnBatch batch) {
        return batch.memoryBytes()
                + batch.columns().stream()
                        .mapToLong(column -> column instanceof DictionaryVector encoded
                                ? encoded.dictionary().memoryBytes()
                                : 0)
                        .sum();
    }

    /** Dictionaries are put end to end, and a flat piece counts as its own, so that no string is copied once for each row. */
    private static Vector concat(List<Vector> pieces, int size) {
        if (pieces.stream().noneMatch(DictionaryVector.class::isInstance)) {
            return Vector.concat(pieces);
        }
        IdentityHashMap<Vector, Integer> starts = new IdentityHashMap<>();
        List<Vector> entries = new ArrayList<>();
        int[] ids = new int[size];
        int entryCount = 0;
        int at = 0;
        for (Vector piece : pieces) {
            Vector dictionary = piece instanceof DictionaryVector encoded ? encoded.dictionary() : piece;
            int[] own = piece instanceof DictionaryVector encoded ? encoded.ids() : Rows.range(0, piece.size());
            Integer known = starts.putIfAbsent(dictionary, entryCount);
            int start = known == null ? entryCount : known;
            if (known == null) {
                entries.add(dictionary);
                entryCount += dictionary.size();
            }
            for (int row = 0; row < piece.size(); row++) {
                ids[at++] = start + own[row];
            }
        }
        return new DictionaryVector(Vector.concat(entries), ids, size);
    }
}
