package dev.tessera.ingest.parquet;

import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.format.ColumnOrder;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.Projection;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Apache Parquet.
 *
 * @param zone the one that the cube file names for INT96 times
 */
public record ParquetFormat(ColumnOrder order, @Nullable ZoneId zone) implements FileFormat {
    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        return new ParquetRows(slice, Footer.read(slice, order), zone, projection, skippable);
    }

    @Override
    public List<SourceField> fields(FileSlice file) throws IOException {
        return Footer.read(file, order).fields();
    }

    @Override
    public Optional<List<SourceField>> schema(FileSlice file, Projection projection) throws IOException {
        return Optional.of(fields(file));
    }
}
