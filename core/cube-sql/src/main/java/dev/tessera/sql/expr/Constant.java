package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import java.util.List;

/** A literal repeated for each row. Batches share the arrays. */
final class Constant implements Evaluator {
    private final Vector single;
    private int[] ids = new int[0];
    private LongVector repeated;

    Constant(Expr.Literal literal) {
        this.single = vectorOf(literal.type(), List.of(literal));
        this.repeated = LongVector.of(literal.type());
    }

    static Vector vectorOf(DataType type, List<Expr> literals) {
        VectorBuilder values = new VectorBuilder(type, literals.size());
        literals.forEach(literal -> values.appendValue(((Expr.Literal) literal).boxed()));
        return values.build();
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        int size = batch.size();
        if (ids.length < size) {
            ids = new int[size];
        }
        if (!(single instanceof LongVector number)) {
            return new DictionaryVector(single, ids, size);
        }
        if (repeated.size() < size) {
            repeated = number.select(ids, size);
        }
        return new LongVector(number.type(), repeated.values(), repeated.nulls(), size);
    }
}
