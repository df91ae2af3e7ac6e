package dev.tessera.query.exec;

import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.Unscaled;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Multiplies the factors of a {@link Fold.Term}, row by row, into the states of a sum. A NULL factor gives NULL. */
final class Products {
    private Products() {}

    static Vector of(ColumnBatch factors, AggregateFunction sum) {
        boolean inexact = sum.inputs().get(0).kind() == DataType.Kind.DOUBLE;
        Vector product = factors.column(0).flatten();
        for (Vector next : factors.columns().subList(1, factors.columns().size())) {
            Vector factor = next.flatten();
            Vector narrow = !inexact && product instanceof LongVector left && factor instanceof LongVector right
                    ? narrow(left, right)
                    : null;
            product = narrow != null ? narrow : general(product, factor, sum.stateType(true));
        }
        return sum.lift(List.of(product));
    }

    /** Null if a product needs more than a long. */
    private static @Nullable Vector narrow(LongVector left, LongVector right) {
        long[] products = new long[left.size()];
        for (int row = 0; row < products.length; row++) {
            products[row] = left.values()[row] * right.values()[row];
            if (Math.multiplyHigh(left.values()[row], right.values()[row]) != products[row] >> 63) {
                return null;
            }
        }
        boolean[] nulls = left.nulls() == null && right.nulls() == null ? null : new boolean[products.length];
        for (int row = 0; nulls != null && row < products.length; row++) {
            nulls[row] = left.isNull(row) || right.isNull(row);
        }
        return new LongVector(DataType.BIGINT, products, nulls, products.length);
    }

    private static Vector general(Vector left, Vector right, DataType type) {
        VectorBuilder products = new VectorBuilder(type, left.size());
        for (int row = 0; row < left.size(); row++) {
            if (left.isNull(row) || right.isNull(row)) {
                products.appendNull();
            } else if (type.kind() == DataType.Kind.DOUBLE) {
                products.appendDouble(Unscaled.asDouble(left, row) * Unscaled.asDouble(right, row));
            } else {
                products.appendValue(
                        new BigDecimal(Unscaled.asInteger(left, row).multiply(Unscaled.asInteger(right, row))));
            }
        }
        return products.build();
    }
}
