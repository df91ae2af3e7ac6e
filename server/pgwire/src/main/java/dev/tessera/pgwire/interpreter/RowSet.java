package dev.tessera.pgwire.interpreter;

import dev.tessera.core.column.DataType;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table, or the result of a catalog query.
 *
 * @param varies whether the rows depend on the current row of another table
 */
public record RowSet(List<Heading> headings, Supplier<List<Object[]>> rows, boolean varies) {
    /** Has no rows, and so can be taken to have any column. */
    public static final RowSet EMPTY = new RowSet(List.of(), List::of, false);

    public record Heading(String name, @Nullable DataType type) {}
}
