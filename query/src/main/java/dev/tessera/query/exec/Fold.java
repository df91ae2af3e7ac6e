package dev.tessera.query.exec;

import dev.tessera.core.aggregate.AggregateDefinitions;
import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.AggregateProperty;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.Exprs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One running aggregate: the states of all its terms, merged.
 *
 * @param distinct whether a group takes each value of the first factor once
 * @param dictionary for sets of ids, the global dictionary that those must agree with
 */
public record Fold(
        AggregateFunction function,
        List<Term> terms,
        boolean distinct,
        @Nullable String dictionary) {
    /**
     * What each row that passes a filter adds.
     *
     * @param factors the arguments. A LINEAR aggregate takes any number, whose unscaled values are multiplied, and a
     *     WEIGHTED one may take one more, which says how often the row occurs.
     * @param states whether the first factor is a column of states, rather than a value yet to be lifted
     */
    public record Term(List<Expr> factors, boolean states, Expr filter) {
        public static Term ofStates(Expr column) {
            return new Term(List.of(column), true, Exprs.TRUE);
        }

        public static Term ofValues(List<Expr> arguments) {
            return new Term(arguments, false, Exprs.TRUE);
        }

        public Term times(Expr factor) {
            return new Term(Columns.concat(factors, List.of(factor)), states, filter);
        }

        public Term where(Expr condition) {
            return new Term(factors, states, Exprs.and(List.of(filter, condition)));
        }
    }

    /** Of a distinct fold. */
    DataType valueType() {
        return terms.get(0).factors().get(0).type();
    }

    /** Whether it is distinct and counts longs, which are gathered faster in sets than as keys. */
    boolean inBuckets() {
        return distinct
                && function.aggregate().has(AggregateProperty.KEEPS_IDS)
                && !valueType().storedAsBytes();
    }

    /** What merges its states in the final step. Values that are distinct already need no set to be counted. */
    AggregateFunction merging() {
        return distinct && function.aggregate().has(AggregateProperty.KEEPS_IDS)
                ? AggregateDefinitions.COUNT.over(valueType())
                : function;
    }

    /** Whether its states mean the same in every process, which ids that an execution gives out do not. */
    boolean selfContained() {
        return dictionary == null && (distinct || !numbersValues());
    }

    /** Whether it counts values stored as bytes by giving them ids. */
    boolean numbersValues() {
        return function.aggregate().has(AggregateProperty.KEEPS_IDS)
                && function.inputs().get(0).storedAsBytes()
                && !terms.isEmpty()
                && !terms.get(0).states();
    }
}
