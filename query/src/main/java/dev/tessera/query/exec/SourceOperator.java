package dev.tessera.query.exec;

import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.source.KeyFilter;
import dev.tessera.core.source.SourceReader;
import dev.tessera.core.source.SourceRows;
import dev.tessera.core.source.SourceSplit;
import dev.tessera.query.join.BothKeyFilters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a {@link SourceScan}, each split as one morsel. */
final class SourceOperator implements Operator {
    private final SourceScan scan;
    private final SourceReader reader;
    private final Budget budget;

    /** A reader that stops early leaves its splits open. */
    private final Set<SourceRows> open = ConcurrentHashMap.newKeySet();

    private final Map<Integer, KeyFilter> keys = new HashMap<>();
    private boolean given;

    SourceOperator(SourceScan scan, Execution execution) {
        this.scan = scan;
        this.reader = execution.reader(scan.request().origin());
        this.budget = execution.budget();
    }

    @Override
    public @Nullable Morsels next() {
        if (given) {
            return null;
        }
        given = true;
        List<SourceSplit> splits = scan.listing().splits();
        long rows = splits.stream().mapToLong(SourceSplit::rows).sum();
        budget.willReadFromSource(rows);
        return new Morsels(splits.size(), rows, (morsel, worker) -> read(splits.get(morsel)));
    }

    @Override
    public void restrict(int column, KeyFilter filter) {
        if (!scan.restricted()) {
            keys.merge(column, filter, BothKeyFilters::new);
        }
    }

    @Override
    public void close() {
        open.forEach(this::close);
    }

    private void close(SourceRows rows) {
        if (open.remove(rows)) {
            rows.close();
        }
    }

    private Batches read(SourceSplit split) {
        budget.check();
        SourceRows rows = shown(() -> reader.open(scan.request(), split, keys));
        open.add(rows);
        return () -> {
            budget.check();
            ColumnBatch batch = open.contains(rows) ? shown(() -> rows.next(budget::readFromSource)) : null;
            if (batch == null) {
                close(rows);
            }
            return batch;
        };
    }

    private <T extends @Nullable Object> T shown(Supplier<T> step) {
        try {
            return step.get();
        } catch (TesseraException e) {
            throw SourceScan.shown(e, scan.request(), scan.restricted());
        }
    }
}
