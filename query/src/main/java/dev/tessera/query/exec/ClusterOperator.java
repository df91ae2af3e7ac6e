package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.model.Expr;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link PartialScan} on the {@link ScanCluster}. Its batches wait on disk until all have come, so after any failure
 * there the step can still run here. An error in the rows then comes again, worded for this user.
 */
final class ClusterOperator implements Operator {
    private final PartialScan partial;
    private final Operator local;
    private final Execution execution;
    private final Budget budget;
    private @Nullable SpillFile received;
    private @Nullable Operator chosen;

    ClusterOperator(PartialScan partial, Operator local, Execution execution) {
        this.partial = partial;
        this.local = local;
        this.execution = execution;
        this.budget = execution.budget();
    }

    @Override
    public @Nullable Morsels next() {
        if (chosen == null) {
            chosen = run();
        }
        return chosen.next();
    }

    @Override
    public void close() {
        try (local) {
            if (received != null) {
                received.close();
            }
        }
    }

    private Operator run() {
        SourceScan scan = partial.scan();
        bind(partial.step());
        budget.permit().moveToBackground();
        SpillFile file = budget.spillFile();
        received = file;
        AtomicLong groups = new AtomicLong();
        Optional<ScanCluster.Read> read = execution
                .cluster()
                .run(partial, execution.bindings(), new ScanCluster.Receiver() {
                    @Override
                    public void add(byte[] bytes) {
                        ColumnBatch batch = BatchCodec.read(ByteBuffer.wrap(bytes));
                        file.add(batch);
                        groups.addAndGet(batch.size());
                        budget.permit().rest();
                    }

                    @Override
                    public void check() {
                        budget.check();
                        budget.permit().rest();
                    }
                });
        if (read.isEmpty()) {
            file.close();
            if (!scan.restricted()) {
                execution.report(
                        execution.asOf(),
                        List.of("The server read table "
                                + scan.request().table().name()
                                + " itself, because Flink could not. Its log has the cause."));
            }
            return local;
        }
        budget.readElsewhere(read.get());
        if (!scan.restricted()) {
            execution.reportOnCluster(scan.request());
        }
        return Operators.of(
                new Morsels(file.batches(), groups.get(), (morsel, worker) -> Batches.of(file.read(morsel))));
    }

    /** The execution learns only by binding an expression that the result depends on the current time. */
    private void bind(PlanNode node) {
        List<Expr> expressions = new ArrayList<>();
        if (node instanceof Aggregation step) {
            expressions.addAll(step.grouping().keys());
            expressions.addAll(step.aggregates().expressions());
        } else if (node instanceof ProjectNode project) {
            expressions.addAll(project.expressions());
        } else if (node instanceof Filter filter) {
            expressions.add(filter.condition());
        } else if (node instanceof RowFilterNode filter) {
            expressions.add(filter.condition());
        }
        expressions.stream().filter(Expr.Call.class::isInstance).forEach(execution::bind);
        node.inputs().forEach(this::bind);
    }
}
