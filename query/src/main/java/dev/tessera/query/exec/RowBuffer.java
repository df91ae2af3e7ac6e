package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr.Column;
import java.util.ArrayList;
import java.util.List;

/** Rows that an operator has to see whole, held against the budget. */
final class RowBuffer {
    /** Joining the batches copies them, and ordering or indexing the rows takes as much again. */
    private static final int COPIES = 3;

    private final List<Column> columns;
    private final Budget.Reservation memory;
    private final List<ColumnBatch> batches = new ArrayList<>();
    private long rows;

    /** The buffer must be the first to use the reservation. */
    RowBuffer(List<Column> columns, Budget.Reservation memory) {
        this.columns = columns;
        this.memory = memory;
    }

    /** All of an operator's rows as one batch. */
    static ColumnBatch collect(Operator input, List<Column> columns, Budget.Reservation memory, Execution execution) {
        RowBuffer buffer = new RowBuffer(columns, memory);
        Batches rows = Gather.all(input, execution);
        for (ColumnBatch batch = rows.next(); batch != null; batch = rows.next()) {
            buffer.add(batch);
        }
        return buffer.all();
    }

    /** A column keeps its dictionary for as long as all batches share it, as the slices of one result do. */
    void add(ColumnBatch batch) {
        ColumnBatch held = batch;
        if (!batches.isEmpty()) {
            List<Vector> own = new ArrayList<>(batch.columns());
            for (int column = 0; column < own.size(); column++) {
                if (!shareDictionary(
                        own.get(column), batches.get(batches.size() - 1).column(column))) {
                    own.set(column, own.get(column).flatten());
                }
            }
            held = new ColumnBatch(own, batch.size());
        }
        memory.add(COPIES * (held.memoryBytes() + (long) Integer.BYTES * held.size()));
        batches.add(held);
        rows += held.size();
    }

    long rows() {
        return rows;
    }

    ColumnBatch all() {
        if (batches.size() <= 1) {
            return batches.isEmpty() ? Operators.nulls(columns, 0) : batches.get(0);
        }
        List<Vector> joined = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            joined.add(concat(
                    batches.stream().map(batch -> batch.column(joined.size())).toList()));
        }
        return new ColumnBatch(joined, Math.toIntExact(rows));
    }

    void replace(ColumnBatch batch) {
        batches.clear();
        rows = 0;
        memory.set(0);
        add(batch);
    }

    private Vector concat(List<Vector> pieces) {
        if (pieces.get(pieces.size() - 1) instanceof DictionaryVector last) {
            int[] ids = new int[Math.toIntExact(rows)];
            int size = 0;
            for (Vector piece : pieces) {
                System.arraycopy(((DictionaryVector) piece).ids(), 0, ids, size, piece.size());
                size += piece.size();
            }
            return new DictionaryVector(last.dictionary(), ids, size);
        }
        List<Vector> flat = new ArrayList<>();
        for (Vector piece : pieces) {
            Vector values = piece.flatten();
            memory.add(COPIES * (values.memoryBytes() - piece.memoryBytes()));
            flat.add(values);
        }
        return Vector.concat(flat);
    }

    @SuppressWarnings("ReferenceEquality") // Batches that share a dictionary share the object.
    private static boolean shareDictionary(Vector one, Vector other) {
        return one instanceof DictionaryVector first
                && other instanceof DictionaryVector second
                && first.dictionary() == second.dictionary();
    }
}
