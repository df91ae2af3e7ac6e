package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.model.Expr;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.query.exec.HashJoin.Side;
import org.jspecify.annotations.Nullable;

/** Runs a {@link HashJoin} over inputs that have the columns of its {@link JoinLayout}. */
final class JoinOperator implements Operator {
    private final JoinLayout layout;
    private final HashJoin join;
    private final Operator build;
    private final Operator probe;
    private final Execution execution;
    private final Budget.Reservation memory;
    private @Nullable JoinTable table;
    private volatile @Nullable PartitionedJoin spilled;
    private volatile boolean ended;

    JoinOperator(JoinLayout layout, Operator build, Operator probe, Execution execution) {
        this.layout = layout;
        this.join = layout.join();
        this.build = build;
        this.probe = probe;
        this.execution = execution;
        this.memory = execution.budget().reserve();
    }

    @Override
    public @Nullable Morsels next() {
        // Closed by another thread, it must fail rather than seem to have ended.
        boolean over = ended;
        execution.budget().check();
        if (over) {
            close();
            return null;
        }
        if (table == null && spilled == null) {
            build();
        }
        JoinTable built = table;
        if (built == null) {
            PartitionedJoin onDisk = spilled;
            Morsels morsels = onDisk == null ? null : onDisk.next();
            execution.budget().check();
            return morsels;
        }
        Morsels batches = built.isEmpty() && dropsLoneProbeRows() ? null : probe.next();
        if (batches != null) {
            return built.probe(batches);
        }
        ended = true;
        probe.close();
        Morsels last = built.finish();
        return last != null ? last : next();
    }

    /**
     * Either input may drop the rows that fail, even in an outer join: their partners then come out with NULL in that column,
     * and do not matter either. And where a key fails, so does the equal key of its partners.
     */
    @Override
    public void restrict(int column, KeyFilter filter) {
        JoinLayout.Place place = layout.output().get(column);
        if (place.index() < 0) {
            return;
        }
        input(place.side()).restrict(place.index(), filter);
        Side other = place.side().other();
        if (place.side() == join.build() && dropsLoneProbeRows()) {
            // The keys that are left in the table will make a sharper filter.
            return;
        }
        Expr value = layout.values(place.side()).get(place.index());
        for (HashJoin.Key key : layout.certainKeys()) {
            if (key.on(place.side()).equals(value)) {
                input(other).restrict(layout.values(other).indexOf(key.on(other)), filter);
            }
        }
    }

    @Override
    public void close() {
        try (build;
                probe) {
            ended = true;
            table = null;
            memory.close();
            PartitionedJoin onDisk = spilled;
            if (onDisk != null) {
                onDisk.close();
            }
        }
    }

    private void build() {
        BuildRows rows = new BuildRows(layout);
        Batches batches = Gather.all(Operators.map(build, execution, () -> BuildRows::compact), execution);
        for (ColumnBatch batch = batches.next(); batch != null; batch = batches.next()) {
            if (!rows.tryAdd(batch, memory)) {
                spill(rows, batch, batches);
                return;
            }
        }
        build.close();
        table = new JoinTable(layout, rows, memory, execution);
        if (dropsLoneProbeRows()) {
            table.restrict(probe);
        }
    }

    private void spill(BuildRows held, ColumnBatch refused, Batches rest) {
        PartitionedJoin onDisk = new PartitionedJoin(layout, 0, execution);
        spilled = onDisk;
        held.take().forEach(batch -> onDisk.add(join.build(), batch));
        memory.close();
        for (ColumnBatch batch = refused; batch != null; batch = rest.next()) {
            onDisk.add(join.build(), batch);
        }
        build.close();
        onDisk.addAll(join.build().other(), probe);
    }

    private boolean dropsLoneProbeRows() {
        return !join.kind().keeps(join.build().other());
    }

    private Operator input(Side side) {
        return side == join.build() ? build : probe;
    }
}
