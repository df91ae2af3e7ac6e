package dev.tessera.pgwire.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression of a catalog query. Operators, casts and special forms are calls, named by their symbol or keyword. */
public sealed interface Node {
    Node TRUE = new Constant(true);
    Node NULL = new Constant(null);

    /** A Boolean, a Long or a String. */
    record Constant(@Nullable Object value) implements Node {}

    record Parameter(int number) implements Node {}

    record Name(@Nullable String table, String column) implements Node {}

    record Star(@Nullable String table) implements Node {}

    record Call(String function, List<Node> arguments) implements Node {}

    /** {@code value = ANY (array)} or {@code ALL}. */
    record Quantified(String operator, boolean all, Node value, Node array) implements Node {}

    /** The first column of a query: its one value, or all as an array. */
    record Subquery(Query query, boolean scalar) implements Node {}

    record Aggregate(String function, List<Node> arguments, boolean distinct, List<Query.Order> order, Node filter)
            implements Node {}

    record Window(String function, List<Node> partition, List<Query.Order> order) implements Node {}

    static Node call(String function, Node... arguments) {
        return new Call(function, List.of(arguments));
    }
}
