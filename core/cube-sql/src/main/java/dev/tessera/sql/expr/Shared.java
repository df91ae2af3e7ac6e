package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import org.jspecify.annotations.Nullable;

/** An expression that occurs in several places, and is computed once for each batch. */
final class Shared implements Evaluator {
    private final Evaluator body;
    private @Nullable ColumnBatch batch;
    private @Nullable Vector values;

    Shared(Evaluator body) {
        this.body = body;
    }

    @Override
    public Vector evaluate(ColumnBatch rows) {
        return Vectors.widened(evaluateNarrow(rows));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The places are given the same object.
    public Vector evaluateNarrow(ColumnBatch rows) {
        if (values == null || rows != batch) {
            values = body.evaluateNarrow(rows);
            batch = rows;
        }
        return values;
    }
}
