package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running operator. For one thread. */
public interface Operator {
    /** The next rows, at least one; null after the last, however often it is asked. */
    @Nullable
    ColumnBatch next();

    /**
     * Up to so many sources, each for a thread of its own, that share out the rows in place of this one. There are several
     * only if the work is worth it.
     */
    default List<Operator> split(int most) {
        return List.of(this);
    }
}
