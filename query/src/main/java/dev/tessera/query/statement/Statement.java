package dev.tessera.query.statement;

import dev.tessera.core.model.Expr;
import dev.tessera.query.api.StatementDescription;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.plan.Refusals;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.RepeatedHour;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** A compiled statement. The zones, at least one, are those of the cubes that it reads. */
public record Statement(PlanNode root, StatementDescription description, List<ZoneId> zones) {
    /** Fills in the parameters and the current time. */
    public Expr bind(Expr expression, List<Expr.Literal> values, Instant now) {
        Expr checked = zones.size() == 1 ? expression : Exprs.replace(expression, this::unlessNow);
        for (ZoneId zone : zones) {
            checked = RepeatedHour.guard(checked, values, now, zone);
        }
        return Exprs.bind(checked, values, now, zones.get(0));
    }

    private Expr unlessNow(Expr node) {
        if (node.equals(Exprs.NOW)) {
            throw Refusals.of("The query reads cubes in the zones " + zones
                    + ", so the current time is ambiguous. Write the time out, or query each cube by itself.");
        }
        return node;
    }
}
