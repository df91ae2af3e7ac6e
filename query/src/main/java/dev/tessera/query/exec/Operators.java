package dev.tessera.query.exec;

import com.google.common.base.Suppliers;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr.Column;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Ways to make and drain sources. */
public final class Operators {
    private Operators() {}

    public static Operator of(List<ColumnBatch> batches) {
        Iterator<ColumnBatch> remaining = batches.iterator();
        return () -> {
            while (remaining.hasNext()) {
                ColumnBatch batch = remaining.next();
                if (batch.size() > 0) {
                    return batch;
                }
            }
            return null;
        };
    }

    /** Cuts up batches of more than {@link ColumnBatch#TARGET_SIZE} rows. */
    public static Operator inSmallBatches(Operator input) {
        return flatMap(input, batch -> new Operator() {
            private int from;

            @Override
            public @Nullable ColumnBatch next() {
                int start = from;
                from = Math.min(batch.size(), start + ColumnBatch.TARGET_SIZE);
                return start == from ? null : batch.slice(start, from);
            }
        });
    }

    /** A source that is made when its first batch is asked for. */
    static Operator lazy(Supplier<Operator> maker) {
        Supplier<Operator> made = Suppliers.memoize(maker::get);
        return () -> made.get().next();
    }

    /** Changes each batch on its own, so it splits as its input does. Each thread gets its own step. */
    public static Operator map(Operator input, Supplier<UnaryOperator<ColumnBatch>> steps) {
        UnaryOperator<ColumnBatch> step = steps.get();
        return new Operator() {
            @Override
            public @Nullable ColumnBatch next() {
                for (ColumnBatch batch = input.next(); batch != null; batch = input.next()) {
                    ColumnBatch changed = step.apply(batch);
                    if (changed.size() > 0) {
                        return changed;
                    }
                }
                return null;
            }

            @Override
            public List<Operator> split(int most) {
                List<Operator> shares = input.split(most);
                return shares.size() == 1
                        ? List.of(this)
                        : shares.stream().map(share -> map(share, steps)).toList();
            }
        };
    }

    static Operator flatMap(Operator input, Function<ColumnBatch, Operator> expand) {
        return new Operator() {
            private Operator current = () -> null;

            @Override
            public @Nullable ColumnBatch next() {
                ColumnBatch batch = current.next();
                while (batch == null) {
                    ColumnBatch seed = input.next();
                    if (seed == null) {
                        return null;
                    }
                    current = expand.apply(seed);
                    batch = current.next();
                }
                return batch;
            }
        };
    }

    public static Operator concat(List<Operator> inputs) {
        Deque<Operator> remaining = new ArrayDeque<>(inputs);
        return () -> {
            while (!remaining.isEmpty()) {
                ColumnBatch batch = remaining.element().next();
                if (batch != null) {
                    return batch;
                }
                remaining.remove();
            }
            return null;
        };
    }

    /** All rows as one batch, held against the budget. */
    static ColumnBatch collect(Operator input, List<Column> columns, Budget budget) {
        RowBuffer buffer = new RowBuffer(columns, budget);
        for (ColumnBatch batch = input.next(); batch != null; batch = input.next()) {
            buffer.add(batch);
        }
        return buffer.all();
    }

    static ColumnBatch nulls(List<Column> columns, int size) {
        return new ColumnBatch(
                columns.stream()
                        .map(column -> Vector.constant(column.type(), null, size))
                        .toList(),
                size);
    }
}
