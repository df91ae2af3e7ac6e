package dev.tessera.pgwire.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression of a catalog query. Operators, casts and special forms are calls, named by their symbol or keyword. */
public sealed interface Expression {
    Expression TRUE = new Constant(true);
    Expression NULL = new Constant(null);

    /** A Boolean, a Long or a String. */
    record Constant(@Nullable Object value) implements Expression {}

    record Parameter(int number) implements Expression {}

    record Name(@Nullable String table, String column) implements Expression {}

    record Star(@Nullable String table) implements Expression {}

    record Call(String function, List<Expression> arguments) implements Expression {}

    /** {@code value = ANY (array)} or {@code ALL}. */
    record Quantified(String operator, boolean all, Expression value, Expression array) implements Expression {}

    /** The first column of a query: its one value, or all as an array. */
    record Subquery(Query query, boolean scalar) implements Expression {}

    record Aggregate(
            String function, List<Expression> arguments, boolean distinct, List<Query.Order> order, Expression filter)
            implements Expression {}

    record Window(String function, List<Expression> partition, List<Query.Order> order) implements Expression {}

    static Expression call(String function, Expression... arguments) {
        return new Call(function, List.of(arguments));
    }
}
