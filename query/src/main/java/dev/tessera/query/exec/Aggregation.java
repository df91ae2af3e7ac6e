package dev.tessera.query.exec;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;

/**
 * GROUP BY, over stored cells and plain rows alike. A small input is folded on the caller's thread. A large one is shared
 * out, each thread folds its share into tables of its own, and those are merged.
 */
public final class Aggregation {
    private final Grouping grouping;
    private final Aggregates aggregates;
    private final List<Column> columns;
    private final List<List<DataType>> keyTypes;

    public Aggregation(Grouping grouping, Aggregates aggregates) {
        this.grouping = grouping;
        this.aggregates = aggregates;
        this.columns = grouping.columnsWith(aggregates.calls());
        this.keyTypes = grouping.sets().stream()
                .map(set ->
                        set.stream().map(key -> grouping.keys().get(key).type()).toList())
                .toList();
    }

    /** The groups of one grouping set, and the states of each fold. */
    private record Groups(ColumnBatch keys, List<Vector> states) {}

    public PlanNode over(PlanNode input) {
        return new PlanNode() {
            @Override
            public List<Column> columns() {
                return columns;
            }

            @Override
            public Operator open(Execution execution) {
                Operator rows = input.open(execution);
                return Operators.lazy(() -> Operators.of(new Run(input.columns(), execution).aggregate(rows)));
            }

            @Override
            public List<String> explain(Execution execution) {
                String keys = grouping.keys().isEmpty() ? "" : " by " + Columns.render(grouping.keys());
                String sets = keyTypes.size() == 1 ? "" : " in " + keyTypes.size() + " grouping sets";
                return PlanNode.tree(execution, "Aggregate" + keys + sets, List.of(input));
            }
        };
    }

    private final class Run {
        private final List<Column> input;
        private final Execution execution;

        Run(List<Column> input, Execution execution) {
            this.input = input;
            this.execution = execution;
        }

        List<ColumnBatch> aggregate(Operator rows) {
            List<Operator> shares =
                    rows.split(aggregates.divisible() ? execution.budget().threads() : 1);
            List<Groups> sets = shares.size() == 1 ? fold(shares.get(0)) : merge(foldInParallel(shares));
            List<ColumnBatch> batches = new ArrayList<>();
            sets.forEach(groups -> batches.add(finish(batches.size(), groups)));
            return batches;
        }

        private List<Groups> fold(Operator rows) {
            UnaryOperator<ColumnBatch> keys = execution.projection(grouping.keys(), input);
            List<GroupTable> tables = new ArrayList<>();
            keyTypes.forEach(types -> tables.add(new GroupTable(types)));
            for (ColumnBatch batch = rows.next(); batch != null; batch = rows.next()) {
                ColumnBatch allKeys = keys.apply(batch);
                for (int set = 0; set < tables.size(); set++) {
                    List<Vector> setKeys = new ArrayList<>();
                    grouping.sets().get(set).forEach(key -> setKeys.add(allKeys.column(key)));
                    tables.get(set).add(new ColumnBatch(setKeys, batch.size()), batch);
                }
            }
            List<Groups> sets = new ArrayList<>();
            tables.forEach(table -> sets.add(table.groups()));
            return sets;
        }

        private List<List<Groups>> foldInParallel(List<Operator> shares) {
            List<FutureTask<List<Groups>>> tasks = new ArrayList<>();
            shares.forEach(share -> tasks.add(new FutureTask<>(() -> fold(share))));
            tasks.subList(1, tasks.size()).forEach(execution.helpers()::execute);
            // A task runs only once, so the caller never waits for a helper that is busy with another query.
            tasks.forEach(FutureTask::run);
            return tasks.stream().map(Aggregation::await).toList();
        }

        private List<Groups> merge(List<List<Groups>> shares) {
            List<Groups> merged = new ArrayList<>();
            for (List<DataType> types : keyTypes) {
                GroupTable table = new GroupTable(types);
                shares.forEach(share -> table.merge(share.get(merged.size())));
                merged.add(table.groups());
            }
            return merged;
        }

        private ColumnBatch finish(int set, Groups groups) {
            int size = groups.keys().size();
            List<Vector> vectors = new ArrayList<>(columns.size());
            for (int key = 0; key < grouping.keys().size(); key++) {
                int place = grouping.sets().get(set).indexOf(key);
                vectors.add(
                        place < 0
                                ? Vector.constant(columns.get(key).type(), null, size)
                                : groups.keys().column(place));
            }
            if (keyTypes.size() > 1) {
                vectors.add(LongVector.filled(DataType.INT, set, size));
            }
            vectors.addAll(aggregates.finish(groups.states(), execution));
            return new ColumnBatch(vectors, size);
        }

        private final class GroupTable {
            private final Grouper grouper;
            private final Accumulators accumulators = new Accumulators(aggregates.folds(), input, execution);
            private final Budget.Reservation memory = execution.budget().reserve();

            GroupTable(List<DataType> types) {
                this.grouper = new Grouper(types);
            }

            void add(ColumnBatch keys, ColumnBatch rows) {
                int[] groups = grouper.assign(keys);
                accumulators.add(rows, groups, grouper.groupCount());
                weigh();
            }

            void merge(Groups share) {
                int[] groups = grouper.assign(share.keys());
                accumulators.merge(share.states(), groups, grouper.groupCount());
                weigh();
            }

            Groups groups() {
                return new Groups(grouper.keys(), accumulators.states(grouper.groupCount()));
            }

            private void weigh() {
                execution.budget().check();
                memory.set(grouper.memoryBytes() + accumulators.memoryBytes());
            }
        }
    }

    private static <T> T await(Future<T> task) {
        try {
            return task.get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, "The query was interrupted", e);
        }
    }
}
