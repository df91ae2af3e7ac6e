package dev.tessera.query.match;

import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.AggregateKind;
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

/** Works out the folds that give some aggregate calls, and notes the measures that would be needed and are not there. */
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
        Expr value = call.argument();
        return switch (call.kind()) {
            case COUNT -> List.of(fold(AggregateKind.COUNT, value));
            case MIN -> List.of(fold(AggregateKind.MIN, value));
            case MAX -> List.of(fold(AggregateKind.MAX, value));
            case COUNT_DISTINCT -> List.of(fold(AggregateKind.COUNT_DISTINCT, value));
            case APPROX_PERCENTILE -> List.of(fold(AggregateKind.APPROX_PERCENTILE, value));
            case APPROX_COUNT_DISTINCT -> List.of(approximateCount(value));
            case SUM -> List.of(fold(AggregateKind.SUM, call));
            case AVG -> List.of(fold(AggregateKind.SUM, call), fold(AggregateKind.COUNT, call));
            case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> variance(call);
            case SINGLE_VALUE -> List.of(fold(AggregateKind.MIN, value), fold(AggregateKind.COUNT, AggregateCall.ONE));
            case INTERSECT_COUNT -> intersection(value, call.options());
        };
    }

    /** Without a measure of its own, a variance can come from {@code AVG(x)} and {@code SUM(x * x)}. */
    private List<Fold> variance(AggregateCall call) {
        Expr value = call.argument();
        boolean squarable = 2 * value.type().scale() <= DataType.MAX_PRECISION;
        if (squarable && !call.distinct() && !available(AggregateKind.VARIANCE, value)) {
            Expr square = Exprs.multiply(value, value);
            if (available(AggregateKind.SUM, square)
                    && available(AggregateKind.SUM, value)
                    && available(AggregateKind.COUNT, value)) {
                return List.of(
                        fold(AggregateKind.SUM, value),
                        fold(AggregateKind.COUNT, value),
                        fold(AggregateKind.SUM, square));
            }
        }
        return List.of(fold(AggregateKind.VARIANCE, call));
    }

    private Fold fold(AggregateKind kind, AggregateCall call) {
        Expr value = call.argument();
        return call.distinct()
                ? new Fold(new AggregateFunction(kind, value.type()), List.of(Term.ofValues(terms.shared(value))), true)
                : fold(kind, value);
    }

    /** An exact count will do for an approximate one. */
    private Fold approximateCount(Expr value) {
        boolean exact = !available(AggregateKind.APPROX_COUNT_DISTINCT, value)
                && available(AggregateKind.COUNT_DISTINCT, value);
        return fold(exact ? AggregateKind.COUNT_DISTINCT : AggregateKind.APPROX_COUNT_DISTINCT, value);
    }

    private boolean available(AggregateKind kind, Expr value) {
        Terms trial = new Terms(cells);
        trial.of(kind, value);
        return trial.missing().isEmpty();
    }

    private List<Fold> intersection(Expr value, List<Expr> conditions) {
        Fold all = fold(AggregateKind.COUNT_DISTINCT, value);
        return conditions.stream()
                .map(condition -> new Fold(all.function(), Terms.where(all.terms(), terms.shared(condition)), false))
                .toList();
    }

    private Fold fold(AggregateKind kind, Expr value) {
        DataType input = kind == AggregateKind.COUNT ? DataType.BIGINT : value.type();
        return new Fold(new AggregateFunction(kind, input), terms.of(kind, value), false);
    }

    private int number(Fold fold) {
        if (!folds.contains(fold)) {
            folds.add(fold);
        }
        return folds.indexOf(fold);
    }
}
