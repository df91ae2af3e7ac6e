package dev.tessera.system.differential;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * An expression. In a model's own expressions each table alias has an {@code @} before it, so that queries can rename it.
 *
 * @param samples literals that are worth comparing it with
 */
record Value(String sql, Kind kind, List<String> samples) {
    /** What can be done with a value. */
    enum Kind {
        BOOLEAN("TRUE", "FALSE"),
        INTEGER("0", "1", "2", "3", "7", "30", "-1", "2024"),
        DECIMAL("0", "1.5", "19.99", "100", "-2.25"),
        /** Quarters, whose sums are exact in any order. */
        DOUBLE("0", "0.25", "1.5e0", "-3"),
        TEXT("''", "'a'", "'M'", "'é'", "'tea'"),
        DATE("DATE '2023-12-31'", "DATE '2024-01-01'", "DATE '2024-01-02'"),
        TIMESTAMP("TIMESTAMP '2023-12-31 00:00:00'", "TIMESTAMP '2024-01-01 00:00:00'"),
        /** Engines may round it differently, so it is only ever shown. */
        ROUNDED;

        private final ImmutableList<String> samples;

        Kind(String... samples) {
            this.samples = ImmutableList.copyOf(samples);
        }

        boolean numeric() {
            return this == INTEGER || this == DECIMAL || this == DOUBLE;
        }

        Value of(String sql) {
            return new Value(sql, this, samples);
        }
    }

    Value spelled(String other) {
        return new Value(other, kind, samples);
    }

    static String list(List<Value> values) {
        return values.stream().map(Value::sql).collect(Collectors.joining(", "));
    }
}
