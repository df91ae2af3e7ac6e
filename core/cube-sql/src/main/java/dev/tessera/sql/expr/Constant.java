package dev.tessera.sql.expr;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A literal repeated for each row. Batches share the arrays. */
final class Constant implements Evaluator {
    private final Vector single;
    private final @Nullable LongVector number;
    private int[] ids = new int[0];
    private LongVector repeated;

    Constant(Expr.Literal literal) {
        this.single = vectorOf(literal.type(), List.of(literal));
        this.number = asLong(single);
        this.repeated = LongVector.of(literal.type());
    }

    static Vector vectorOf(DataType type, List<Expr> literals) {
        VectorBuilder values = new VectorBuilder(type, literals.size());
        literals.forEach(literal -> values.appendValue(((Expr.Literal) literal).boxed()));
        return values.build();
    }

    @Override
    public Vector evaluate(ColumnBatch batch) {
        return single instanceof LongVector
                ? evaluateNarrow(batch)
                : new DictionaryVector(single, zeros(batch.size()), batch.size());
    }

    @Override
    public Vector evaluateNarrow(ColumnBatch batch) {
        int size = batch.size();
        if (number == null) {
            return evaluate(batch);
        }
        if (repeated.size() < size) {
            repeated = number.select(zeros(size), size);
        }
        return new LongVector(single.type(), repeated.values(), repeated.nulls(), size);
    }

    private int[] zeros(int size) {
        if (ids.length < size) {
            ids = new int[size];
        }
        return ids;
    }

    private static @Nullable LongVector asLong(Vector single) {
        boolean fits = single instanceof LongVector
                || (single.type().numeric()
                        && (single.isNull(0) || Vectors.decimal(single, 0).precision() <= DataType.MAX_LONG_PRECISION));
        return fits ? Vectors.unscaled(single) : null;
    }
}
