package dev.tessera.ingest.scan;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.ingest.format.LateBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a batch that have passed so far, and the columns that were decoded for them or for more. */
final class Survivors {
    private final LateBatch batch;
    private final @Nullable Decoded[] decoded;
    /** What each condition so far has kept, as places among the rows that it was given. */
    private final List<int[]> kept = new ArrayList<>();
    /** Null while all are left. */
    private int @Nullable [] rows;

    /** A column of the rows that were left after so many conditions. */
    private record Decoded(Vector values, int conditions) {}

    Survivors(LateBatch batch, int columns) {
        this.batch = batch;
        this.decoded = new Decoded[columns];
    }

    int size() {
        return rows == null ? batch.size() : rows.length;
    }

    /** Takes places among the rows that are left. */
    void keep(int[] places) {
        if (places.length < size()) {
            rows = rows == null ? places : Rows.select(rows, places, places.length);
            kept.add(places);
        }
    }

    ColumnBatch read(int[] columns) {
        List<Vector> values = new ArrayList<>(columns.length);
        for (int column : columns) {
            Decoded before = decoded[column];
            Vector now = before == null ? batch.decoder().read(column, rows) : narrow(before);
            decoded[column] = new Decoded(now, kept.size());
            values.add(now);
        }
        return new ColumnBatch(values, size());
    }

    private Vector narrow(Decoded column) {
        if (column.conditions == kept.size()) {
            return column.values;
        }
        int[] places = kept.get(kept.size() - 1);
        for (int step = kept.size() - 2; step >= column.conditions; step--) {
            places = Rows.select(kept.get(step), places, places.length);
        }
        return column.values.select(places, places.length);
    }
}
