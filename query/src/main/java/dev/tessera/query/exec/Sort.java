package dev.tessera.query.exec;

import com.google.common.math.LongMath;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Page;
import dev.tessera.query.plan.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** ORDER BY, OFFSET and LIMIT. With a limit it holds few rows more than it may give, and without keys it holds none. */
public record Sort(PlanNode input, List<SortKey> keys, Page page) implements PlanNode {
    private static final int MIN_ROWS_TO_TRIM = 4 * ColumnBatch.TARGET_SIZE;

    /** The number of rows up to the end of a page; the greatest long if it has no end. */
    public static long end(Page page, Execution execution) {
        return LongMath.saturatedAdd(
                count(page.offset(), 0, execution), count(page.limit(), Long.MAX_VALUE, execution));
    }

    @Override
    public List<Column> columns() {
        return input.columns();
    }

    @Override
    public Operator open(Execution execution) {
        Operator rows = input.open(execution);
        long end = end(page, execution);
        Operator ordered = keys.isEmpty() ? rows : Operators.lazy(() -> sorted(rows, end, execution));
        return between(ordered, count(page.offset(), 0, execution), end);
    }

    @Override
    public List<String> explain(Execution execution) {
        long end = end(page, execution);
        String label = (keys.isEmpty() ? "Limit" : "Sort by " + keys) + (end == Long.MAX_VALUE ? "" : ", first " + end);
        return PlanNode.tree(execution, label, List.of(input));
    }

    private Operator sorted(Operator rows, long end, Execution execution) {
        List<Expr> values = new ArrayList<>();
        keys.forEach(key -> values.add(key.value()));
        UnaryOperator<ColumnBatch> keyValues = execution.projection(values, columns());
        RowBuffer buffer = new RowBuffer(columns(), execution.budget());
        for (ColumnBatch batch = rows.next(); batch != null; batch = rows.next()) {
            if (buffer.rows() > MIN_ROWS_TO_TRIM && buffer.rows() / 2 > end) {
                buffer.replace(first(buffer.all(), keyValues, end));
            }
            buffer.add(batch);
        }
        return Operators.of(List.of(first(buffer.all(), keyValues, end)));
    }

    private ColumnBatch first(ColumnBatch all, UnaryOperator<ColumnBatch> keyValues, long end) {
        int[] rows = Ordering.first(keyValues.apply(all), keys, end);
        return all.select(rows, rows.length);
    }

    private static Operator between(Operator rows, long from, long to) {
        return new Operator() {
            private long seen;

            @Override
            public @Nullable ColumnBatch next() {
                while (Math.max(seen, from) < to) {
                    ColumnBatch batch = rows.next();
                    if (batch == null) {
                        break;
                    }
                    long start = seen;
                    seen += batch.size();
                    if (seen > from) {
                        return batch.slice((int) Math.max(0, from - start), (int) Math.min(batch.size(), to - start));
                    }
                }
                return null;
            }
        };
    }

    private static long count(Expr expression, long otherwise, Execution execution) {
        long count = execution.constant(expression) instanceof Long given ? given : otherwise;
        if (count < 0) {
            throw new TesseraException(ErrorCode.INVALID_SQL, "LIMIT and OFFSET must not be negative");
        }
        return count;
    }
}
