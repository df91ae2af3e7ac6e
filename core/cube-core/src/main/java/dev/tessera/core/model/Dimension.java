package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.column.DataType;
import java.util.List;

/**
 * Something to group and filter by.
 *
 * @param name its column name in the flat table
 * @param hosts for a derived column, the fingerprints of the dimensions that determine it
 * @param fingerprint stands for the meaning; stored data is matched by this and never by name
 */
public record Dimension(
        @JsonProperty("name") String name,
        @JsonProperty("expression") Expr expression,
        @JsonProperty("kind") Kind kind,
        @JsonProperty("hosts") List<String> hosts,
        @JsonProperty("fingerprint") String fingerprint) {
    public enum Kind {
        /** The time column cut to the day, in the column's type. */
        DAY,
        /** The time column cut to a grain finer than a day. */
        GRAIN,
        PLAIN,
        /** A lookup column that is at hand wherever its hosts are, and never adds a cuboid. */
        DERIVED
    }

    public DataType type() {
        return expression.type();
    }
}
