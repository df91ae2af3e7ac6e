package dev.tessera.core.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * An equi-join to a lookup table whose key is unique.
 *
 * @param foreignKey columns of the fact table or of earlier joins, cast to the key's types if they differ
 * @param primaryKey columns of this alias, cast likewise
 */
public record Join(
        @JsonProperty("table") String table,
        @JsonProperty("alias") String alias,
        @JsonProperty("inner") boolean inner,
        @JsonProperty("foreign_key") List<Expr> foreignKey,
        @JsonProperty("primary_key") List<Expr> primaryKey) {}
