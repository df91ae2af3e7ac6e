package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.AggregateKind;
import dev.tessera.core.column.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A stored aggregate.
 *
 * @param name as a cube file would spell it
 * @param argument null for COUNT(*); a distinct count over several columns has one expression that combines them
 * @param dictionary for an exact distinct count of values stored as bytes, the global dictionary that gives them ids
 * @param fingerprint stands for the meaning; stored data is matched by this and never by name
 */
public record Measure(
        @JsonProperty("name") String name,
        @JsonProperty("kind") AggregateKind kind,
        @JsonProperty("argument") @Nullable Expr argument,
        @JsonProperty("dictionary") @Nullable String dictionary,
        @JsonProperty("fingerprint") String fingerprint) {
    public static final Measure ROW_COUNT = new Measure("COUNT(*)", AggregateKind.COUNT, null, null, "rows");

    public AggregateFunction function() {
        return new AggregateFunction(kind, argument == null ? DataType.BIGINT : argument.type());
    }
}
