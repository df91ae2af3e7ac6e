package dev.tessera.query.plan;

import dev.tessera.core.column.Values;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.expr.Op;
import java.time.LocalDateTime;
import java.util.List;

/**
 * What a query says about the time column.
 *
 * @param comparisons those that every row must pass
 * @param nested comparisons inside other expressions, which are evaluated on the grain and so must fall on it
 */
public record TimeFilter(List<Comparison> comparisons, List<Comparison> nested) {
    /** The time, compared with a timestamp that no row affects. The operator is an inequality. */
    public record Comparison(String operator, Expr bound, Kind kind) {
        /** The first microsecond on the later side of the comparison, given the value of the bound. */
        public long edge(LocalDateTime value) {
            boolean after = operator.equals(Op.GREATER) || operator.equals(Op.LESS_OR_EQUAL);
            return Values.micros(value) + (after ? 1 : 0);
        }

        public boolean lower() {
            return operator.equals(Op.GREATER) || operator.equals(Op.GREATER_OR_EQUAL);
        }
    }

    public enum Kind {
        /** Of the source's time, which the cube has only to the grain. */
        RAW,
        /** Of the time as cut to the grain. */
        TRUNCATED,
        /** Of a time that is stored in full and filtered as any dimension is; the comparison only rules out periods. */
        STORED
    }
}
