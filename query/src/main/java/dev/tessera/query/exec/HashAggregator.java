package dev.tessera.query.exec;

import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.plan.Grouping;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Runs one step of an {@link Aggregation}. */
final class HashAggregator {
    private final Aggregation node;
    private final Grouping grouping;
    private final Budget.Reservation memory;
    private final Execution execution;

    HashAggregator(Aggregation node, Budget.Reservation memory, Execution execution) {
        this.node = node;
        this.grouping = node.grouping();
        this.memory = memory;
        this.execution = execution;
    }

    /** A batch of states for each grouping set and each worker that took part. */
    Morsels partial(Operator rows) {
        Workers workers = execution.workers();
        IntFunction<Folder> folders = workers.each(Folder::new);
        int used = 1;
        for (Morsels next = rows.next(); next != null; next = rows.next()) {
            Morsels.Reader reader = next.reader();
            int threads = Math.min(next.count(), workers.threadsFor(next.work()));
            workers.run(
                    threads,
                    next.count(),
                    (morsel, worker) -> folders.apply(worker).add(reader.read(morsel, worker)));
            used = Math.max(used, threads);
        }
        rows.close();
        int sets = grouping.sets().size();
        ColumnBatch[] states = new ColumnBatch[used * sets];
        workers.run(used, used, (share, worker) -> {
            for (int set = 0; set < sets; set++) {
                states[share * sets + set] = folders.apply(share).states(set);
            }
        });
        return new Morsels(states.length, 0, (morsel, worker) -> Batches.of(states[morsel]));
    }

    Morsels merged(Operator partial) {
        List<List<ColumnBatch>> bySet = new ArrayList<>();
        grouping.sets().forEach(set -> bySet.add(new ArrayList<>()));
        Batches shares = Gather.all(partial, execution);
        for (ColumnBatch share = shares.next(); share != null; share = shares.next()) {
            long set = bySet.size() == 1
                    ? 0
                    : ((LongVector) share.column(grouping.keys().size())).values()[0];
            bySet.get((int) set).add(share);
        }
        List<ColumnBatch> results = new ArrayList<>();
        for (List<ColumnBatch> own : bySet) {
            results.add(finish(own.size() == 1 ? own.get(0) : merge(results.size(), own)));
        }
        return Morsels.of(results);
    }

    Morsels single(Operator rows) {
        Folder folder = new Folder();
        folder.add(Gather.all(rows, execution));
        rows.close();
        List<ColumnBatch> results = new ArrayList<>();
        grouping.sets().forEach(set -> results.add(finish(folder.states(results.size()))));
        return Morsels.of(results);
    }

    private ColumnBatch merge(int set, List<ColumnBatch> shares) {
        GroupTable table = new GroupTable(set);
        List<Aggregator> aggregators = new ArrayList<>();
        node.aggregates()
                .folds()
                .forEach(fold -> aggregators.add(fold.function().newAggregator()));
        for (ColumnBatch share : shares) {
            int[] groups = table.assign(share);
            for (int fold = 0; fold < aggregators.size(); fold++) {
                aggregators
                        .get(fold)
                        .merge(groups, share.column(grouping.columns().size() + fold), table.size());
            }
            table.weigh(aggregators.stream().mapToLong(Aggregator::memoryBytes).sum());
        }
        return table.with(aggregators.stream()
                .map(aggregator -> aggregator.states(table.size()))
                .toList());
    }

    private ColumnBatch finish(ColumnBatch states) {
        int keys = grouping.columns().size();
        List<Vector> columns = new ArrayList<>(states.columns().subList(0, keys));
        columns.addAll(node.aggregates()
                .finish(states.columns().subList(keys, states.columns().size()), execution));
        return new ColumnBatch(columns, states.size());
    }

    /** Folds rows into a table for each grouping set. For one thread. */
    private final class Folder {
        private final UnaryOperator<ColumnBatch> keys;
        private final List<GroupTable> tables = new ArrayList<>();
        private final List<Accumulators> accumulators = new ArrayList<>();

        Folder() {
            List<Column> input = node.input().columns();
            this.keys = execution.projection(grouping.keys(), input);
            for (int set = 0; set < grouping.sets().size(); set++) {
                tables.add(new GroupTable(set));
                accumulators.add(new Accumulators(node.aggregates().folds(), input, execution));
            }
        }

        void add(Batches rows) {
            for (ColumnBatch batch = rows.next(); batch != null; batch = rows.next()) {
                ColumnBatch allKeys = keys.apply(batch);
                for (int set = 0; set < tables.size(); set++) {
                    GroupTable table = tables.get(set);
                    int[] groups = table.assign(allKeys);
                    accumulators.get(set).add(batch, groups, table.size());
                    table.weigh(accumulators.get(set).memoryBytes());
                }
            }
        }

        ColumnBatch states(int set) {
            return tables.get(set)
                    .with(accumulators.get(set).states(tables.get(set).size()));
        }
    }

    /** The groups of one grouping set. */
    private final class GroupTable {
        private final int set;
        private final List<Integer> keys;
        private final Grouper grouper;
        private long heldBytes;

        GroupTable(int set) {
            this.set = set;
            this.keys = grouping.sets().get(set);
            List<DataType> types = new ArrayList<>(keys.size());
            keys.forEach(key -> types.add(grouping.keys().get(key).type()));
            this.grouper = new Grouper(types);
        }

        int size() {
            return grouper.groupCount();
        }

        /** Each row's group, given a batch that starts with all keys of the grouping. */
        int[] assign(ColumnBatch allKeys) {
            List<Vector> own = new ArrayList<>(keys.size());
            keys.forEach(key -> own.add(allKeys.column(key)));
            return grouper.assign(new ColumnBatch(own, allKeys.size()));
        }

        void weigh(long stateBytes) {
            execution.budget().check();
            long more = grouper.memoryBytes() + stateBytes - heldBytes;
            heldBytes += more;
            memory.add(more);
        }

        /** The grouping's columns, and then these. */
        ColumnBatch with(List<Vector> states) {
            ColumnBatch values = grouper.keys();
            List<Vector> columns = new ArrayList<>(node.columns().size());
            for (int key = 0; key < grouping.keys().size(); key++) {
                int place = keys.indexOf(key);
                columns.add(
                        place < 0
                                ? Vector.constant(grouping.columns().get(key).type(), null, size())
                                : values.column(place));
            }
            if (grouping.sets().size() > 1) {
                columns.add(LongVector.filled(DataType.INT, set, size()));
            }
            columns.addAll(states);
            return new ColumnBatch(columns, size());
        }
    }
}
