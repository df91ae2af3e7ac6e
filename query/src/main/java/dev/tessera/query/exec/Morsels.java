package dev.tessera.query.exec;

import com.google.common.math.IntMath;
import dev.tessera.core.column.ColumnBatch;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Rows in numbered pieces, such as the blocks of a scan, that threads can read independently. Read in the order of their
 * numbers, they give the rows in order.
 *
 * @param work what reading them all costs, in rows; it decides how many threads are worth waking
 */
public record Morsels(int count, long work, Reader reader) {
    public interface Reader {
        /** No two threads use the same {@linkplain Workers worker} number at once. */
        Batches read(int morsel, int worker);
    }

    /** Rows that are in memory, in batches of at most {@link ColumnBatch#TARGET_SIZE}. */
    public static Morsels of(List<ColumnBatch> batches) {
        if (batches.size() == 1 && batches.get(0).size() <= ColumnBatch.TARGET_SIZE) {
            return new Morsels(1, batches.get(0).size(), (morsel, worker) -> Batches.of(batches.get(0)));
        }
        List<Supplier<ColumnBatch>> slices = new ArrayList<>();
        long rows = 0;
        for (ColumnBatch batch : batches) {
            rows += batch.size();
            for (int morsel = 0; morsel < countFor(batch.size()); morsel++) {
                int from = morsel * ColumnBatch.TARGET_SIZE;
                slices.add(() -> batch.slice(from, end(from, batch.size())));
            }
        }
        return new Morsels(
                slices.size(),
                rows,
                (morsel, worker) -> Batches.of(slices.get(morsel).get()));
    }

    /** The listed rows of a batch, in that order. */
    static Morsels of(ColumnBatch batch, int[] rows) {
        return new Morsels(countFor(rows.length), rows.length, (morsel, worker) -> {
            int from = morsel * ColumnBatch.TARGET_SIZE;
            int[] own = Arrays.copyOfRange(rows, from, end(from, rows.length));
            return Batches.of(batch.select(own, own.length));
        });
    }

    /** The same with each batch replaced by what its worker's step makes of it. */
    Morsels flatMap(IntFunction<Function<ColumnBatch, Batches>> steps, long newWork) {
        return new Morsels(
                count, newWork, (morsel, worker) -> reader.read(morsel, worker).flatMap(steps.apply(worker)));
    }

    private static int countFor(int rows) {
        return IntMath.divide(rows, ColumnBatch.TARGET_SIZE, RoundingMode.CEILING);
    }

    private static int end(int from, int rows) {
        return from + Math.min(rows - from, ColumnBatch.TARGET_SIZE);
    }
}
