package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import java.util.ArrayList;
import java.util.List;

/** A VALUES list. */
public record Constants(List<List<Expr>> rows, List<Column> columns) implements PlanNode {
    @Override
    public Operator open(Execution execution) {
        List<Vector> vectors = new ArrayList<>();
        for (Column column : columns) {
            VectorBuilder values = new VectorBuilder(column.type(), rows.size());
            rows.forEach(row -> values.appendValue(execution.constant(row.get(vectors.size()))));
            vectors.add(values.build());
        }
        return Operators.of(Morsels.of(List.of(new ColumnBatch(vectors, rows.size()))));
    }

    @Override
    public List<String> explain(Execution execution) {
        return List.of("Values, rows: " + rows.size());
    }
}
