package dev.tessera.query.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.List;
import org.junit.jupiter.api.Test;

class PredicatesTest {
    private final Expr.Column x = new Expr.Column("x", DataType.INT);
    private final Expr.Column y = new Expr.Column("y", DataType.INT);
    private final Expr.Column z = new Expr.Column("z", DataType.INT);

    @Test
    void aFilterFollowsAChainOfEqualities() {
        List<Expr> conditions = List.of(Exprs.compare(Op.EQUAL, x, y), Exprs.compare(Op.EQUAL, y, z), above(z, 5));
        assertThat(Predicates.implied(conditions, List.of(x))).containsExactly(above(x, 5));
    }

    @Test
    void whatCanFailIsNotAppliedToMoreRows() {
        Expr risky = above(Exprs.divide(Exprs.literal(1), x), 0);
        assertThat(Predicates.implied(
                        List.of(Exprs.or(Exprs.and(risky, above(y, 1)), Exprs.and(above(x, 9), above(y, 2)))),
                        List.of(x)))
                .isEmpty();
        assertThat(Predicates.implied(List.of(risky, Exprs.compare(Op.EQUAL, x, y)), List.of(y)))
                .isEmpty();
    }

    @Test
    void onlyWhatNoNullPassesRejectsNulls() {
        assertThat(List.of(above(x, 1), Exprs.isNotNull(x), Exprs.and(above(x, 1), above(y, 1))))
                .allMatch(condition -> Predicates.rejectsNulls(condition, List.of(x)));
        assertThat(List.of(
                        Exprs.isNull(x),
                        Exprs.or(above(x, 1), above(y, 1)),
                        Exprs.not(Exprs.and(above(x, 1), above(y, 1))),
                        above(Exprs.coalesce(List.of(x, y)), 1)))
                .noneMatch(condition -> Predicates.rejectsNulls(condition, List.of(x)));
    }

    private static Expr above(Expr value, int bound) {
        return Exprs.compare(Op.GREATER, value, Exprs.literal(bound));
    }
}
