package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Refusal;
import dev.tessera.query.plan.WindowCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds the column of one window function to its input, whose rows it gives in the window's order.
 *
 * @param aggregates how to compute the function if it is an aggregate
 */
public record Window(PlanNode input, WindowCall call, Aggregates aggregates) implements PlanNode {
    @Override
    public List<Column> columns() {
        return Columns.concat(input.columns(), List.of(call.column()));
    }

    @Override
    public Operator open(Execution execution) {
        Operator source = openInput(execution);
        return Operators.lazy(() -> {
            ColumnBatch all = Operators.collect(source, input.columns(), execution.budget());
            WindowRows rows = new WindowRows(all, input.columns(), call, execution);
            List<Vector> columns = Columns.concat(rows.sorted().columns(), List.of(compute(rows, execution)));
            return Operators.of(List.of(new ColumnBatch(columns, all.size())));
        });
    }

    @Override
    public List<String> explain(Execution execution) {
        String label = "Window per (" + Columns.render(call.partition()) + ") in order " + call.order();
        return PlanNode.tree(execution, label, List.of(input));
    }

    private Operator openInput(Execution execution) {
        try {
            return input.open(execution);
        } catch (Refusal e) {
            if (!(call.function() instanceof WindowCall.Reduced reduced)
                    || Refusal.needsOf(e).isEmpty()) {
                throw e;
            }
            String why = reduced.reduction() == WindowCall.Reduction.STRING_AGG
                    ? "STRING_AGG needs every value, as a dimension or in `detail`. "
                    : "An exact percentile needs every value, as a dimension or in `detail`; APPROX_PERCENTILE needs only a measure. ";
            throw new Refusal(why + e.getMessage(), Refusal.needsOf(e));
        }
    }

    private Vector compute(WindowRows rows, Execution execution) {
        if (call.function() instanceof WindowCall.Rank rank) {
            return ranks(rank, rows);
        } else if (call.function() instanceof WindowCall.Tiles tiles) {
            return tiles(execution.constant(tiles.count()), rows);
        } else if (call.function() instanceof WindowCall.Navigation navigation) {
            return new ValueWindowFunctions(navigation, rows).values();
        } else if (call.function() instanceof WindowCall.Reduced reduced) {
            return new OrderedSetFunctions(reduced, rows, execution).values();
        }
        return FrameAggregator.aggregate(aggregates, rows, input.columns(), execution);
    }

    private Vector ranks(WindowCall.Rank function, WindowRows rows) {
        long[] values = new long[rows.size()];
        for (int row = 0; row < values.length; row++) {
            int first = rows.partitions().start(row);
            int size = rows.partitions().end(row) - first;
            int before = rows.peers().start(row) - first;
            values[row] = switch (function) {
                case ROW_NUMBER -> row - first + 1L;
                case RANK -> before + 1L;
                case DENSE_RANK -> rows.peers().number(row) - rows.peers().number(first) + 1L;
                case PERCENT_RANK -> Values.encodeDouble(before / Math.max(1.0, size - 1));
                case CUME_DIST -> Values.encodeDouble((rows.peers().end(row) - first) / (double) size);
            };
        }
        return LongVector.of(call.column().type(), values);
    }

    private static Vector tiles(@Nullable Object count, WindowRows rows) {
        if (!(count instanceof Long tiles) || tiles < 1) {
            throw new TesseraException(ErrorCode.INVALID_SQL, "NTILE takes a positive number of tiles, not " + count);
        }
        long[] values = new long[rows.size()];
        for (int row = 0; row < values.length; row++) {
            int place = row - rows.partitions().start(row);
            int size = rows.partitions().end(row) - rows.partitions().start(row);
            long small = size / tiles;
            long large = size % tiles;
            values[row] = 1 + (place < large * (small + 1) ? place / (small + 1) : (place - large) / small);
        }
        return LongVector.of(DataType.BIGINT, values);
    }
}
