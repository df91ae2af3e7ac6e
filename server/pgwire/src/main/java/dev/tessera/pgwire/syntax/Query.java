package dev.tessera.pgwire.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A catalog query, as parsed. */
public sealed interface Query {
    record Select(
            boolean distinct,
            List<Item> items,
            @Nullable From from,
            Expression where,
            List<Expression> groups,
            Expression having)
            implements Query {
        static Select of(List<Item> items, @Nullable From from) {
            return new Select(false, items, from, Expression.TRUE, List.of(), Expression.TRUE);
        }
    }

    record Ordered(Select select, List<Order> order, Expression limit, Expression offset) implements Query {}

    record Union(Query left, Query right, boolean all) implements Query {}

    record Item(Expression value, String name) {}

    record Order(Expression value, boolean descending, boolean nullsFirst) {}

    sealed interface From {}

    record Join(From left, From right, boolean outer, Expression condition) implements From {}

    /** A table in FROM, with any new names for its first columns. */
    record Aliased(Source source, String alias, List<String> columns) implements From {}

    sealed interface Source {}

    /** The name has its schema, unless that is {@code pg_catalog}. */
    record Named(String name) implements Source {}

    record Derived(Query query) implements Source {}

    record Generated(Expression.Call call) implements Source {}
}
