package dev.tessera.query.match;

import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Refusal;
import dev.tessera.query.plan.Rejections;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Words the refusal of a match: what is missing, and the line to add to the cube. A cube with only the dimension
 * {@code item} answers
 *
 * <pre>SELECT buyer, AVG(price) FROM sales GROUP BY 1</pre>
 *
 * <p>with
 *
 * <pre>
 * Cube c has no dimension sales.buyer. Add to `dimensions`: sales.buyer. Cube c has no measure SUM(sales.price),
 * COUNT(sales.price). Add to `measures`: "SUM(sales.price)", "COUNT(sales.price)".
 * </pre>
 */
final class RefusalMessages {
    private RefusalMessages() {}

    static void add(Star star, Layout layout, Fields fields, Set<Terms.Missing> missing, Rejections rejections) {
        CubeModel model = star.cube().model();
        Set<Expr> columns = new LinkedHashSet<>();
        Set<String> measures = new LinkedHashSet<>();
        for (Terms.Missing field : missing) {
            StoredAggregate aggregate = field.aggregate();
            List<Expr> arguments = field.arguments();
            if (aggregate == null
                    || layout.role() == Layout.Role.DETAIL
                    || !arguments.stream().allMatch(star::covers)) {
                arguments.forEach(argument -> columns.addAll(fields.missing(argument)));
            } else {
                measures.add(
                        measure(aggregate, arguments.stream().map(star::meaning).toList()));
            }
        }
        List<String> sentences = new ArrayList<>();
        List<Refusal.Need> needs = new ArrayList<>();
        if (model.time() != null && columns.remove(model.time().column())) {
            sentences.add(Rejections.finerThanGrain(model, "this query"));
            needs.add(new Refusal.Need(
                    star.cube().id(),
                    Refusal.Kind.DETAIL,
                    ExprSql.render(model.time().column())));
        }
        String names = Columns.render(columns);
        if (!columns.isEmpty() && layout.role() == Layout.Role.DETAIL) {
            sentences.add("The detail of cube " + model.name() + " lacks " + names + ". Add to `detail.columns`: "
                    + names + ".");
        } else if (!columns.isEmpty()) {
            String key =
                    star.output() instanceof RequiredOutput.Rows ? "`detail.columns` or `dimensions`" : "`dimensions`";
            sentences.add(
                    "Cube " + model.name() + " has no dimension " + names + ". Add to " + key + ": " + names + ".");
        }
        if (!measures.isEmpty()) {
            sentences.add(
                    "Cube " + model.name() + " has no measure " + String.join(", ", measures) + ". Add to `measures`: "
                            + measures.stream().map(RefusalMessages::quoted).collect(Collectors.joining(", ")) + ".");
        }
        Refusal.Kind place = layout.role() == Layout.Role.DETAIL || star.output() instanceof RequiredOutput.Rows
                ? Refusal.Kind.DETAIL
                : Refusal.Kind.DIMENSION;
        columns.forEach(column -> needs.add(new Refusal.Need(star.cube().id(), place, ExprSql.render(column))));
        measures.forEach(measure -> needs.add(new Refusal.Need(star.cube().id(), Refusal.Kind.MEASURE, measure)));
        rejections.add(String.join(" ", sentences), needs);
    }

    private static String measure(StoredAggregate aggregate, List<Expr> arguments) {
        List<Expr> combined = Op.arguments(arguments.get(0), Op.ROW_KEY);
        return aggregate.sql(Columns.render(combined.isEmpty() ? arguments : combined));
    }

    /** As a YAML string. */
    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
