package dev.tessera.query.exec;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.IdSets;
import dev.tessera.core.aggregate.QuantileSketches;
import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How some aggregate calls are computed: the folds to run, and for each call the folds that it is finished from. */
public record Aggregates(List<Fold> folds, List<Result> results) {
    /**
     * One call. The folds of an average are its sum and count; of a variance, its moments, or else those and the sum of
     * squares; of a single value, the least value and the count of rows; of an intersection, one set for each condition.
     */
    public record Result(AggregateCall call, List<Integer> folds) {}

    /** The columns that the folds read. */
    public Set<Column> inputs() {
        List<Expr> read = new ArrayList<>();
        for (Fold fold : folds) {
            for (Fold.Term term : fold.terms()) {
                read.addAll(term.factors());
                read.add(term.filter());
            }
        }
        return Columns.of(read);
    }

    List<AggregateCall> calls() {
        return results.stream().map(Result::call).toList();
    }

    /** Whether threads can each fold some of the rows. */
    boolean divisible() {
        for (Fold fold : folds) {
            if (fold.distinct() || fold.numbersValues()) {
                return false;
            }
        }
        return true;
    }

    /** The values of each call, given the states of each fold. */
    List<Vector> finish(List<Vector> states, Execution execution) {
        List<Vector> values = new ArrayList<>(results.size());
        for (Result result : results) {
            List<Vector> own = new ArrayList<>();
            result.folds().forEach(fold -> own.add(states.get(fold)));
            values.add(finish(result.call(), folds.get(result.folds().get(0)).function(), own, execution));
        }
        return values;
    }

    private static Vector finish(
            AggregateCall call, AggregateFunction first, List<Vector> states, Execution execution) {
        return switch (call.kind()) {
            case COUNT, SUM, MIN, MAX, COUNT_DISTINCT, APPROX_COUNT_DISTINCT -> first.finish(states.get(0));
            case AVG ->
                Statistics.averages(
                        states.get(0), (LongVector) states.get(1), first.input().scale());
            case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
                Statistics.variances(call, states, first.input().scale());
            case APPROX_PERCENTILE ->
                QuantileSketches.quantiles(
                        (CollectionVector) states.get(0),
                        fraction(execution.constant(call.options().get(0))));
            case INTERSECT_COUNT ->
                IdSets.intersectionCounts(
                        states.stream().map(CollectionVector.class::cast).toList());
            case SINGLE_VALUE -> single(states.get(0), (LongVector) states.get(1));
        };
    }

    static double fraction(@Nullable Object value) {
        if (value instanceof Number number && number.doubleValue() >= 0 && number.doubleValue() <= 1) {
            return number.doubleValue();
        }
        throw new TesseraException(ErrorCode.INVALID_SQL, "A percentile takes a fraction from 0 to 1, not " + value);
    }

    private static Vector single(Vector values, LongVector counts) {
        if (Arrays.stream(counts.values(), 0, counts.size()).anyMatch(count -> count > 1)) {
            throw new TesseraException(
                    ErrorCode.EVALUATION, "A subquery that stands for one value gave more than one row");
        }
        return values;
    }
}
