package dev.tessera.ingest.split;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.RowFailures;
import dev.tessera.ingest.files.FileStore;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.row.RejectReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a split as batches of a projection's columns, with its partition's values and without bad rows. */
public final class SplitReader implements AutoCloseable {
    private final SourceFile file;
    private final Projection projection;
    private final TimeRange wanted;
    private final Consumer<Reject> rejects;
    private final FormatReader reader;
    private final List<TimeRange> passedOver = new ArrayList<>();
    private ColumnBatch read = new ColumnBatch(List.of(), 0);
    private int @Nullable [] survivors;
    private @Nullable TimeRange rejectedTimes;
    private @Nullable TimeRange unwantedBad;

    SplitReader(SourceFile file, FileSlice slice, Projection projection, TimeRange wanted, Consumer<Reject> rejects) {
        this.file = file;
        this.projection = projection;
        this.wanted = wanted;
        this.rejects = rejects;
        try {
            this.reader = new PartitionedRows(file, slice, projection, this::skippable);
        } catch (IOException | RuntimeException e) {
            throw FileStore.unreadable(file.path(), e);
        }
    }

    /** At least one more row, or null at the end. */
    public @Nullable ColumnBatch next() {
        while (true) {
            RowFailures failures = new RowFailures();
            ColumnBatch stored;
            try {
                stored = reader.next(failures::add);
            } catch (IOException | RuntimeException e) {
                throw FileStore.unreadable(file.path(), e);
            }
            if (stored == null) {
                return null;
            }
            ColumnBatch batch = withoutBadRows(stored, failures);
            if (batch.size() > 0) {
                return batch;
            }
        }
    }

    /** Describes a row of the last batch. */
    public Reject reject(int row, RejectReason reason) {
        return describe(survivors == null ? row : survivors[row], reason);
    }

    /** The span of the times of the rows rejected so far, if any. One without a time may be of any in its partition. */
    public @Nullable TimeRange rejectedTimes() {
        return rejectedTimes;
    }

    /** The times of the rows that were left out so far, with no reject, because they were not wanted. */
    public List<TimeRange> passedOver() {
        return TimeRange.union(passedOver, unwantedBad == null ? List.of() : List.of(unwantedBad));
    }

    /** As {@link FormatReader#fieldsSeen}. */
    public Map<String, Boolean> fieldsSeen() {
        return reader.fieldsSeen();
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException e) {
            throw FileStore.unreadable(file.path(), e);
        }
    }

    private boolean skippable(TimeRange times) {
        TimeRange own = file.partitionRange();
        boolean skippable = !times.overlaps(wanted) && (own == null || own.encloses(times) || !own.overlaps(wanted));
        if (skippable) {
            passedOver.add(times);
        }
        return skippable;
    }

    private ColumnBatch withoutBadRows(ColumnBatch batch, RowFailures failures) {
        read = batch;
        survivors = null;
        if (failures.isEmpty()) {
            return batch;
        }
        LongVector times = projection.timeIndex() < 0
                ? null
                : (LongVector) batch.column(projection.timeIndex()).flatten();
        failures.forEach((row, reason) -> {
            if (times == null || times.isNull(row) || wanted.contains(projection.micros(times.values()[row]))) {
                rejects.accept(describe(row, reason));
            } else {
                unwantedBad = unwantedBad == null ? timeOf(row) : unwantedBad.span(timeOf(row));
            }
        });
        int[] sound = failures.survivors(batch.size());
        survivors = sound;
        return batch.select(sound, sound.length);
    }

    private TimeRange timeOf(int row) {
        if (projection.timeIndex() >= 0
                && read.column(projection.timeIndex()).flatten() instanceof LongVector times
                && !times.isNull(row)) {
            long micros = projection.micros(times.values()[row]);
            return new TimeRange(micros, micros + 1);
        }
        return Objects.requireNonNullElse(file.partitionRange(), TimeRange.ALL);
    }

    private Reject describe(int row, RejectReason reason) {
        rejectedTimes = rejectedTimes == null ? timeOf(row) : rejectedTimes.span(timeOf(row));
        try {
            String record = reader.text(row).orElseGet(() -> Reject.excerpt(valuesOf(row)));
            return new Reject(file.path() + ", row " + reader.rowNumber(row), reason.text(), record);
        } catch (IOException e) {
            throw FileStore.unreadable(file.path(), e);
        }
    }

    private String valuesOf(int row) {
        return IntStream.range(0, read.columns().size())
                .mapToObj(index -> {
                    Object value = read.column(index).value(row);
                    return projection.columns().get(index).name() + "=" + (value == null ? "NULL" : Values.text(value));
                })
                .collect(Collectors.joining(", "));
    }
}
