package dev.tessera.ingest.parquet;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.Projection;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.format.SourceField;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Apache Parquet. */
public record ParquetFormat() implements FileFormat {
    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        return new ParquetRows(slice, Footer.read(slice), projection, skippable);
    }

    @Override
    public Map<String, DataType> columns(FileSlice file) throws IOException {
        Map<String, DataType> columns = new LinkedHashMap<>();
        for (Leaf leaf : Footer.read(file).leaves()) {
            if (leaf.path().size() == 1) {
                leaf.type().ifPresent(type -> columns.put(leaf.path().get(0), type));
            }
        }
        return columns;
    }

    @Override
    public List<SourceField> fields(FileSlice file) throws IOException {
        return Footer.read(file).fields();
    }

    @Override
    public Optional<List<SourceField>> schema(FileSlice file, Projection projection) throws IOException {
        return Optional.of(fields(file));
    }
}
