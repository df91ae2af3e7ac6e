package dev.tessera.ingest.hive;

import com.google.common.collect.Maps;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.format.LateBatch;
import dev.tessera.ingest.format.Pruning;
import dev.tessera.ingest.row.RowRejects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a file as those of its table.
 *
 * @param converters by place, for the columns that were read as text
 * @param keyOfField what the file calls each column's field
 */
record HiveRows(FormatReader stored, Map<Integer, HiveValues> converters, Map<String, String> keyOfField)
        implements FormatReader {
    @Override
    public @Nullable ColumnBatch next(RowRejects failures) throws IOException {
        ColumnBatch batch = stored.next(failures);
        if (batch == null) {
            return null;
        }
        List<Vector> columns = new ArrayList<>(batch.columns());
        converters.forEach((place, values) -> columns.set(place, values.convert(batch.column(place), failures)));
        return new ColumnBatch(columns, batch.size());
    }

    @Override
    public @Nullable LateBatch nextLate(RowRejects failures, Pruning pruning) throws IOException {
        return converters.isEmpty()
                ? stored.nextLate(failures, pruning)
                : FormatReader.super.nextLate(failures, pruning);
    }

    @Override
    public long rowNumber(int row) throws IOException {
        return stored.rowNumber(row);
    }

    @Override
    public Optional<String> text(int row) {
        return stored.text(row);
    }

    @Override
    public Map<String, Boolean> fieldsSeen() {
        Map<String, Boolean> seen = stored.fieldsSeen();
        return Maps.transformValues(
                Maps.filterValues(keyOfField, seen::containsKey), key -> seen.getOrDefault(key, false));
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }
}
