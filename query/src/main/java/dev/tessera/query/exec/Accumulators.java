package dev.tessera.query.exec;

import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.AggregateProperty;
import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs folds over batches whose rows have been given groups. For one thread. */
final class Accumulators {
    private final List<Aggregator> aggregators = new ArrayList<>();
    private final List<Feed> feeds = new ArrayList<>();
    private final Map<ValueIds, ValueIds.Local> valueIds = new HashMap<>();
    private final Execution execution;

    /** A term, compiled. For a distinct fold, {@code seen} holds the pairs of group and value so far. */
    private record Feed(
            Fold fold,
            Fold.Term term,
            Aggregator aggregator,
            @Nullable Evaluator filter,
            UnaryOperator<ColumnBatch> factors,
            @Nullable Grouper seen) {}

    Accumulators(List<Fold> folds, List<Column> input, Execution execution) {
        this.execution = execution;
        for (Fold fold : folds) {
            Aggregator aggregator = fold.function().newAggregator();
            aggregators.add(aggregator);
            for (Fold.Term term : fold.terms()) {
                feeds.add(new Feed(
                        fold,
                        term,
                        aggregator,
                        term.filter().equals(Exprs.TRUE) ? null : execution.compile(term.filter(), input),
                        execution.projection(term.factors(), input),
                        fold.distinct()
                                ? new Grouper(List.of(
                                        DataType.BIGINT, term.factors().get(0).type()))
                                : null));
            }
        }
    }

    void add(ColumnBatch batch, int[] groups, int groupCount) {
        for (Feed feed : feeds) {
            int[] rows = feed.filter() == null ? null : feed.filter().matches(batch);
            if (rows == null || rows.length == batch.size()) {
                add(feed, feed.factors().apply(batch), groups, groupCount);
            } else if (rows.length > 0) {
                ColumnBatch factors = feed.factors().apply(batch.select(rows, rows.length));
                add(feed, factors, Rows.select(groups, rows, rows.length), groupCount);
            }
        }
    }

    /** The last call. */
    List<Vector> states(int groupCount) {
        List<Vector> states = new ArrayList<>(aggregators.size());
        aggregators.forEach(aggregator -> states.add(aggregator.states(groupCount)));
        return states;
    }

    long memoryBytes() {
        long bytes = 0;
        for (Aggregator aggregator : aggregators) {
            bytes += aggregator.memoryBytes();
        }
        for (ValueIds.Local ids : valueIds.values()) {
            bytes += ids.memoryBytes();
        }
        for (Feed feed : feeds) {
            bytes += feed.seen() == null ? 0 : feed.seen().memoryBytes();
        }
        return bytes;
    }

    private void add(Feed feed, ColumnBatch factors, int[] groups, int groupCount) {
        if (feed.seen() == null) {
            feed.aggregator().merge(groups, statesOf(feed, factors), groupCount);
        } else {
            int[] rows = firstSightings(feed.seen(), groups, factors.column(0));
            Vector states = statesOf(feed, factors.select(rows, rows.length));
            feed.aggregator().merge(Rows.select(groups, rows, rows.length), states, groupCount);
        }
    }

    private Vector statesOf(Feed feed, ColumnBatch factors) {
        AggregateFunction function = feed.fold().function();
        Vector first = factors.column(0);
        if (function.aggregate().has(AggregateProperty.LINEAR)) {
            return Products.of(factors, function);
        }
        if (feed.term().states()) {
            return first.flatten();
        }
        return function.lift(feed.fold().numbersValues() ? List.of(ids(feed.fold(), first)) : factors.columns());
    }

    private Vector ids(Fold fold, Vector values) {
        DataType type = values.type();
        return valueIds.computeIfAbsent(execution.valueIds(fold.dictionary(), type), shared -> shared.new Local(type))
                .of(values);
    }

    private static int[] firstSightings(Grouper seen, int[] groups, Vector values) {
        int next = seen.groupCount();
        Vector groupColumn = LongVector.of(
                DataType.BIGINT, Arrays.stream(groups).asLongStream().toArray());
        int[] pairs = seen.assign(new ColumnBatch(List.of(groupColumn, values), values.size()));
        int[] rows = new int[seen.groupCount() - next];
        for (int row = 0, count = 0; count < rows.length; row++) {
            if (pairs[row] == next + count) {
                rows[count++] = row;
            }
        }
        return rows;
    }
}
