package dev.tessera.system.differential;

import java.util.List;
import java.util.function.UnaryOperator;

/** A stored measure. Only {@code COUNT DISTINCT} may have several arguments. */
record Measure(Kind kind, List<Value> arguments) {
    enum Kind {
        SUM,
        /** Stands for the sum and the count. */
        AVG,
        MIN,
        MAX,
        COUNT,
        DISTINCT
    }

    Measure(Kind kind, Value argument) {
        this(kind, List.of(argument));
    }

    String sql() {
        return (kind == Kind.DISTINCT ? "COUNT(DISTINCT " : kind + "(") + Value.list(arguments) + ")";
    }

    Measure spelled(UnaryOperator<Value> spelling) {
        return new Measure(kind, arguments.stream().map(spelling).toList());
    }
}
