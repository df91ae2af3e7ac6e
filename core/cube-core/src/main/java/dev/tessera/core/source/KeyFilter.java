package dev.tessera.core.source;

import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;

/** The keys that the build side of a join has. A scan of the other side may drop the rows that cannot match. Safe for many threads. */
public interface KeyFilter {
    /** The rows, ascending, whose key may have a partner. */
    int[] matches(Vector keys);

    /** A condition that every such key passes, for skipping files and blocks: a list of the keys, their range, or TRUE. */
    Expr condition(Expr.Column key);
}
