package dev.tessera.query.match;

import dev.tessera.core.aggregate.AggregateDefinition;
import dev.tessera.core.aggregate.AggregateDefinition.Input;
import dev.tessera.core.aggregate.AggregateDefinition.Source;
import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.AggregateProperty;
import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.query.exec.Aggregates;
import dev.tessera.query.exec.Fold;
import dev.tessera.query.exec.Fold.Term;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Works out the folds that give some aggregate calls, and notes the measures that would be needed and are not there. Each
 * call follows the first of its {@linkplain AggregateDefinition#recipes recipes} that the cells can supply, and calls share
 * equal folds. With the measures {@code AVG(x)} and {@code SUM(x * x)}, but no {@code VARIANCE(x)},
 *
 * <pre>SELECT SUM(x), AVG(x), STDDEV(x) FROM sales</pre>
 *
 * <p>becomes three folds, of which SUM is finished from the first, AVG from the first two and STDDEV from all:
 *
 * <pre>SELECT SUM("SUM(x)"), SUM("COUNT(x)"), SUM("SUM(x * x)") FROM cells</pre>
 */
final class Folding {
    private final CellValues cells;
    private final Terms terms;
    private final List<Fold> folds = new ArrayList<>();
    private final List<Aggregates.Result> results = new ArrayList<>();

    Folding(List<AggregateCall> calls, CellValues cells) {
        this.cells = cells;
        this.terms = new Terms(cells);
        for (AggregateCall call : calls) {
            results.add(new Aggregates.Result(
                    call, foldsOf(call).stream().map(this::number).toList()));
        }
    }

    static Aggregates ofRows(List<AggregateCall> calls) {
        return new Folding(calls, CellValues.ROWS).aggregates();
    }

    /** Of no use unless nothing is {@link #missing}. */
    Aggregates aggregates() {
        return new Aggregates(List.copyOf(folds), List.copyOf(results));
    }

    Set<Terms.Missing> missing() {
        return terms.missing();
    }

    private List<Fold> foldsOf(AggregateCall call) {
        List<List<Source>> recipes = call.aggregate().recipes();
        List<Source> recipe = recipes.size() == 1 || call.distinct()
                ? recipes.get(0)
                : recipes.stream()
                        .filter(sources -> sources.stream().allMatch(source -> available(source, call)))
                        .findFirst()
                        .orElse(recipes.get(0));
        return recipe.stream()
                .flatMap(source -> folds(source, call, terms).stream())
                .toList();
    }

    private boolean available(Source source, AggregateCall call) {
        if (source.input() == Input.SQUARE && 2 * call.arguments().get(0).type().scale() > DataType.MAX_PRECISION) {
            return false;
        }
        Terms trial = new Terms(cells);
        folds(source, call, trial);
        return trial.missing().isEmpty();
    }

    private static List<Fold> folds(Source source, AggregateCall call, Terms terms) {
        StoredAggregate aggregate = source.aggregate();
        List<Expr> arguments = switch (source.input()) {
            case ARGUMENTS, EACH_CONDITION -> call.arguments();
            case SQUARE ->
                List.of(Exprs.multiply(call.arguments().get(0), call.arguments().get(0)));
            case ROWS -> List.of(AggregateCall.ONE);
        };
        AggregateFunction function = new AggregateFunction(aggregate, Expr.types(arguments));
        if (call.distinct()) {
            Term values = Term.ofValues(arguments.stream().map(terms::shared).toList());
            return List.of(new Fold(function, List.of(values), true));
        }
        List<Term> all = terms.of(aggregate, arguments);
        if (source.input() == Input.EACH_CONDITION) {
            return call.options().stream()
                    .map(condition -> new Fold(function, Terms.where(all, terms.shared(condition)), false))
                    .toList();
        }
        // Counts with the same terms are one fold, whatever the types of what they count.
        boolean counts = aggregate.has(AggregateProperty.COUNTS_VALUES);
        return List.of(new Fold(counts ? aggregate.over(DataType.BIGINT) : function, all, false));
    }

    private int number(Fold fold) {
        if (!folds.contains(fold)) {
            folds.add(fold);
        }
        return folds.indexOf(fold);
    }
}
