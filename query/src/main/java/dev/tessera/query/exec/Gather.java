package dev.tessera.query.exec;

import com.google.common.primitives.Ints;
import dev.tessera.core.column.ColumnBatch;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Gives an operator's rows to one thread, in order. Where there are many, all workers read some morsels ahead. The rows,
 * their order and the errors are those that one thread would have met, so LIMIT and paging do not depend on the cores.
 */
public final class Gather implements Batches {
    private static final int MORSELS_PER_THREAD = 8;
    private static final int MAX_MORSELS_AHEAD = 128;
    /** A join can make any number of batches of one morsel. */
    private static final int MAX_BATCHES_PER_MORSEL = 3;

    private static final Morsels NOT_BEGUN = Morsels.of(List.of());

    private final Operator input;
    private final Workers workers;
    private final boolean mayStopEarly;
    private final Queue<Batches> begun = new ArrayDeque<>();
    private @Nullable Morsels morsels = NOT_BEGUN;
    private int taken;

    private Gather(Operator input, Execution execution, boolean mayStopEarly) {
        this.input = input;
        this.workers = execution.workers();
        this.mayStopEarly = mayStopEarly;
    }

    /** For a reader that wants every row. */
    static Batches all(Operator input, Execution execution) {
        return new Gather(input, execution, false);
    }

    /** For a reader that may stop: it is never further ahead than the reader has come. */
    public static Batches onDemand(Operator input, Execution execution) {
        return new Gather(input, execution, true);
    }

    @Override
    public @Nullable ColumnBatch next() {
        while (morsels != null) {
            if (!begun.isEmpty()) {
                ColumnBatch batch = begun.element().next();
                if (batch != null) {
                    return batch;
                }
                begun.remove();
            } else if (taken < morsels.count()) {
                begin(morsels);
            } else {
                morsels = input.next();
                taken = 0;
            }
        }
        return null;
    }

    private void begin(Morsels from) {
        int threads = mayStopEarly && taken < MORSELS_PER_THREAD ? 1 : workers.threadsFor(from.work());
        if (threads == 1) {
            begun.add(from.reader().read(taken++, 0));
            return;
        }
        int first = taken;
        int most = Math.min(threads * MORSELS_PER_THREAD, MAX_MORSELS_AHEAD);
        Batches[] read = new Batches[Ints.min(from.count() - first, most, mayStopEarly ? first : most)];
        workers.run(threads, read.length, (index, worker) -> read[index] = readAhead(from, first + index, worker));
        taken += read.length;
        Collections.addAll(begun, read);
    }

    private static Batches readAhead(Morsels from, int morsel, int worker) {
        Queue<ColumnBatch> ahead = new ArrayDeque<>(MAX_BATCHES_PER_MORSEL);
        try {
            Batches rest = from.reader().read(morsel, worker);
            for (ColumnBatch batch; ahead.size() < MAX_BATCHES_PER_MORSEL && (batch = rest.next()) != null; ) {
                ahead.add(batch);
            }
            return () -> ahead.isEmpty() ? rest.next() : ahead.remove();
        } catch (RuntimeException e) {
            // A division by zero in a row past the LIMIT must not fail the query.
            return () -> {
                if (ahead.isEmpty()) {
                    throw e;
                }
                return ahead.remove();
            };
        }
    }
}
