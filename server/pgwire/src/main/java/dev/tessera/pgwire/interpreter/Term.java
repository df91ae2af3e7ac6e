package dev.tessera.pgwire.interpreter;

import dev.tessera.core.column.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its names resolved. It reads the current rows of its tables.
 *
 * @param type null if it is not known, as for NULL; a result then shows it as text
 */
record Term(@Nullable DataType type, Body body) {
    interface Body {
        @Nullable
        Object value();
    }

    @Nullable
    Object value() {
        return body.value();
    }

    boolean holds() {
        Object value = value();
        return value != null && Datums.truth(value);
    }

    static Object[] values(List<Term> terms) {
        Object[] values = new Object[terms.size()];
        Arrays.setAll(values, index -> terms.get(index).value());
        return values;
    }

    static @Nullable DataType firstType(Stream<Term> terms) {
        return terms.map(Term::type).filter(Objects::nonNull).findFirst().orElse(null);
    }
}
