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
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Window(inputs.get(0), call, aggregates);
    }

    @Override
    public Operator open(Execution execution) {
        Operator rows = input.open(execution);
        return Operators.blocking(
                rows,
                execution,
                memory -> Morsels.of(extend(RowBuffer.collect(rows, input.columns(), memory, execution), execution)));
    }

    @Override
    public List<String> explain(Execution execution) {
        String label = "Window per (" + Columns.render(call.partition()) + ") in order " + call.order();
        return explainAs(label, execution);
    }

    /** Threads take whole partitions. If there is only one, they share its sorting. */
    private List<ColumnBatch> extend(ColumnBatch all, Execution execution) {
        int threads = execution.workers().threadsFor(all.size());
        if (threads == 1 || call.partition().isEmpty()) {
            return List.of(extend(all, threads, execution));
        }
        ColumnBatch values =
                execution.projection(call.partition(), input.columns()).apply(all);
        int[][] ranges = KeyRanges.of(values, WindowRows.partitionKeys(call), threads, execution.workers());
        ColumnBatch[] extended = new ColumnBatch[threads];
        execution.workers().run(threads, threads, (range, worker) -> {
            extended[range] = extend(all.select(ranges[range], ranges[range].length), 1, execution);
        });
        return List.of(extended);
    }

    private ColumnBatch extend(ColumnBatch partitions, int threads, Execution execution) {
        WindowRows rows = new WindowRows(partitions, input.columns(), call, threads, execution);
        return new ColumnBatch(Columns.concat(rows.sorted().columns(), List.of(compute(rows, execution))), rows.size());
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
