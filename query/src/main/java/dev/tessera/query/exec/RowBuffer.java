package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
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

    RowBuffer(List<Column> columns, Budget budget) {
        this.columns = columns;
        this.memory = budget.reserve();
    }

    void add(ColumnBatch batch) {
        // A lone batch keeps its dictionaries; the others lose them in the end, so they are weighed without.
        ColumnBatch held = batches.isEmpty() ? batch : ColumnBatch.concat(List.of(batch));
        memory.add(COPIES * (held.memoryBytes() + (long) Integer.BYTES * held.size()));
        batches.add(held);
        rows += held.size();
    }

    long rows() {
        return rows;
    }

    ColumnBatch all() {
        if (batches.isEmpty()) {
            return Operators.nulls(columns, 0);
        }
        return batches.size() == 1 ? batches.get(0) : ColumnBatch.concat(batches);
    }

    void replace(ColumnBatch batch) {
        batches.clear();
        rows = 0;
        memory.set(0);
        add(batch);
    }
}
