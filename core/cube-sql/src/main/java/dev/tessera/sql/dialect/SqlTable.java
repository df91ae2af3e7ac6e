package dev.tessera.sql.dialect;

import dev.tessera.core.model.Expr;
import java.util.List;

/** A table that a query may name, as {@code table} or {@code db.table}. A scan's table unwraps to this. */
public record SqlTable(String name, List<Expr.Column> columns, boolean view) {
    public SqlTable(String name, List<Expr.Column> columns) {
        this(name, columns, false);
    }
}
