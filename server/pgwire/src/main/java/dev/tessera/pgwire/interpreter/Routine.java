package dev.tessera.pgwire.interpreter;

import dev.tessera.core.column.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A function of catalog queries.
 *
 * @param type null for that of its arguments
 * @param takesNulls whether the body sees NULL arguments; otherwise any of them makes the result NULL
 */
public record Routine(@Nullable DataType type, int minArguments, boolean takesNulls, Body body) {
    public interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    public static Routine of(DataType type, int minArguments, Body body) {
        return new Routine(type, minArguments, false, body);
    }
}
