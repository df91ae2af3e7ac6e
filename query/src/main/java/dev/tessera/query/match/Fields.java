package dev.tessera.query.match;

import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.TimeFilter;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a query's expressions onto the fields of one layout, each of which it gives a column. For one match. With the
 * dimensions {@code item} and {@code price > 100 AS dear}, but not {@code price}:
 *
 * <pre>
 * before: CASE WHEN price > 100 THEN upper(item) END
 * after:  CASE WHEN cube.dear THEN upper(cube.item) END
 * </pre>
 */
final class Fields implements CellValues {
    private final Star star;
    private final Layout layout;
    private final JoinProofs joins;
    private final Map<Column, Dimension> dimensions = new LinkedHashMap<>();
    private final Map<Column, Measure> measures = new LinkedHashMap<>();
    /** By its meaning, each dimension's column; and for a computed condition, its negation too. */
    private final Map<Expr, Expr> byMeaning = new HashMap<>();

    private final Set<DataType> computedTypes = new HashSet<>();
    private final TimeUses time;
    private final List<TimeFilter.Comparison> nestedComparisons = new ArrayList<>();

    Fields(Star star, Layout layout, JoinProofs joins) {
        this.star = star;
        this.layout = layout;
        this.joins = joins;
        for (Dimension dimension : layout.dimensions()) {
            Column column = columnOf(dimension);
            dimensions.put(column, dimension);
            byMeaning.putIfAbsent(dimension.expression(), column);
            if (dimension.expression() instanceof Expr.Call) {
                computedTypes.add(dimension.type());
                if (dimension.type().equals(DataType.BOOLEAN)) {
                    byMeaning.putIfAbsent(Exprs.not(dimension.expression()), Exprs.not(column));
                }
            }
        }
        layout.measures().forEach(measure -> measures.put(columnOf(measure), measure));
        this.time = new TimeUses(star, layout, this::columnOf);
    }

    /** One expression's rewriting, and what it rests on. That counts only once all of it has succeeded. */
    private final class Attempt {
        private final Set<Column> missing = new LinkedHashSet<>();
        private final List<TimeFilter.Comparison> comparisons = new ArrayList<>();
        private final List<Join> assumed = new ArrayList<>();

        Expr rewrite(Expr expression) {
            return Exprs.replace(expression, this::field);
        }

        private Expr field(Expr node) {
            if (node instanceof Column column) {
                return star.owns(column) ? column(column) : column;
            }
            if (!(node instanceof Expr.Call call)) {
                return node;
            }
            Expr computed = computedTypes.contains(call.type()) ? byMeaning.get(star.meaning(call)) : null;
            if (computed != null) {
                return computed;
            }
            // A CASE in another's ELSE has become that one's last branches.
            List<Expr> branches = Op.arguments(call, Op.CASE);
            for (int start = 2; start < branches.size() - 1 && computedTypes.contains(call.type()); start += 2) {
                Expr rest = byMeaning.get(star.meaning(Exprs.caseWhen(branches.subList(start, branches.size()))));
                if (rest != null) {
                    return rewrite(Exprs.caseWhen(Columns.concat(branches.subList(0, start), List.of(rest))));
                }
            }
            return time.coarsened(call, comparisons::add)
                    .map(coarse -> rewrite(coarse))
                    .orElse(call);
        }

        private Expr column(Column column) {
            Expr meaning = star.meaning(column);
            Expr direct = byMeaning.get(meaning);
            if (direct != null) {
                return direct;
            }
            for (JoinProofs.Equivalent equivalent : joins.equivalents(meaning)) {
                // Keys of different types are cast, so it is their columns that have to be dimensions.
                if (byMeaning.keySet().containsAll(equivalent.expression().columns())) {
                    assumed.add(equivalent.join());
                    Expr other = Exprs.replace(equivalent.expression(), node -> byMeaning.getOrDefault(node, node));
                    return Exprs.cast(other, column.type());
                }
            }
            missing.add(column);
            return column;
        }
    }

    @Override
    public Optional<Expr> shared(Expr expression) {
        Attempt attempt = new Attempt();
        Expr rewritten = attempt.rewrite(expression);
        if (!attempt.missing.isEmpty()) {
            return Optional.empty();
        }
        nestedComparisons.addAll(attempt.comparisons);
        attempt.assumed.forEach(joins::relyOnKeys);
        return Optional.of(rewritten);
    }

    @Override
    public Optional<Column> stored(StoredAggregate aggregate, List<Expr> arguments) {
        List<Expr> meanings = arguments.stream().map(star::meaning).toList();
        return layout.measures().stream()
                .filter(measure -> measure.aggregate().equals(aggregate) && meanings.equals(measure.arguments()))
                .findFirst()
                .map(Fields::columnOf);
    }

    @Override
    public Optional<Column> weight() {
        return layout.measures().stream().findFirst().map(Fields::columnOf);
    }

    @Override
    public @Nullable String dictionary(Expr states) {
        Measure measure = measures.get(states);
        return measure == null ? null : measure.dictionary();
    }

    /** In the cube's terms, the columns that keep an expression from being {@link #shared}. */
    List<Expr> missing(Expr expression) {
        Attempt attempt = new Attempt();
        attempt.rewrite(expression);
        return attempt.missing.stream().map(star::meaning).toList();
    }

    /** The column of the dimension that has this meaning. */
    Optional<Expr> dimension(Expr meaning) {
        return Optional.ofNullable(byMeaning.get(meaning));
    }

    Map<Column, Dimension> dimensions() {
        return dimensions;
    }

    Map<Column, Measure> measures() {
        return measures;
    }

    TimeUses time() {
        return time;
    }

    List<TimeFilter.Comparison> nestedComparisons() {
        return nestedComparisons;
    }

    private Column columnOf(Dimension dimension) {
        String name = dimension.kind() == Dimension.Kind.DAY
                ? "(day)"
                : dimension.kind() == Dimension.Kind.GRAIN ? "(grain)" : dimension.name();
        return new Column(star.cube().model().name() + "." + name, dimension.type());
    }

    private static Column columnOf(Measure measure) {
        return new Column(measure.name(), measure.function().stateType(false));
    }
}
