package dev.tessera.query.join;

import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.sql.expr.Exprs;

/** Passes the keys that two joins both may have a partner for. */
public record BothKeyFilters(KeyFilter first, KeyFilter second) implements KeyFilter {
    @Override
    public int[] matches(Vector keys) {
        int[] rows = first.matches(keys);
        if (rows.length == keys.size()) {
            return second.matches(keys);
        }
        int[] kept = second.matches(keys.select(rows, rows.length));
        return Rows.select(rows, kept, kept.length);
    }

    @Override
    public Expr condition(Expr.Column key) {
        return Exprs.and(first.condition(key), second.condition(key));
    }
}
