package dev.tessera.ingest.lookup;

import com.google.common.collect.Iterators;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.core.segment.Part;
import dev.tessera.ingest.row.UsedColumns;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.ExpressionCompiler;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Rows of a snapshot as one join sees them: their keys, and all their columns. Rows that cannot match are left out. */
record KeyedRows(ColumnBatch keys, ColumnBatch columns) {
    /** The snapshot, a block at a time. Columns share the part's dictionaries, and are followed by each row's count. */
    static Iterable<KeyedRows> scan(Part snapshot, Table table, Join join) {
        List<Dimension> dimensions = Layout.ofLookup(table).dimensions();
        List<String> names = UsedColumns.names(join.alias(), table.columns());
        int[] stored = dimensions.stream()
                .mapToInt(dimension -> snapshot.schema().dimensionIndex(dimension.fingerprint()))
                .toArray();
        if (Arrays.stream(stored).anyMatch(index -> index < 0)) {
            throw new TesseraException(
                    ErrorCode.CONFLICT, "The snapshot of " + table.name() + " was taken with other columns");
        }
        List<Evaluator> primaryKey = join.primaryKey().stream()
                .map(key -> ExpressionCompiler.compile(key, names))
                .toList();
        return () -> Iterators.transform(
                snapshot.scan(List.of(), stored, new int[] {0}).iterator(),
                cells -> of(snapshot.batch(stored, cells), primaryKey));
    }

    static List<DataType> keyTypes(Join join) {
        return join.primaryKey().stream().map(Expr::type).toList();
    }

    private static KeyedRows of(ColumnBatch batch, List<Evaluator> primaryKey) {
        ColumnBatch keys = new ColumnBatch(
                primaryKey.stream().map(key -> key.evaluate(batch)).toList(), batch.size());
        int[] rows = IntStream.range(0, batch.size())
                .filter(row -> keys.columns().stream().noneMatch(key -> key.isNull(row)))
                .toArray();
        return new KeyedRows(keys.select(rows, rows.length), batch.select(rows, rows.length));
    }
}
