package dev.tessera.ingest.orc;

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
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.SchemaEvolution;
import org.apache.orc.util.StreamWrapperFileSystem;

/**
 * Apache ORC.
 *
 * @param tableColumns the folded names of a Hive table's columns, for the files in which older Hive wrote {@code _col0},
 *     {@code _col1} and so on
 */
public record OrcFormat(List<String> tableColumns) implements FileFormat {
    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        Reader reader = reader(slice);

        try {
            return new OrcRows(slice, reader, topNames(reader.getSchema()), projection, skippable);
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    @Override
    public Map<String, DataType> columns(FileSlice file) throws IOException {
        try (Reader reader = reader(file)) {
            TypeDescription schema = reader.getSchema();
            Map<String, DataType> columns = new LinkedHashMap<>();
            for (int field = 0; field < schema.getChildren().size(); field++) {
                String name = schema.getFieldNames().get(field);
                OrcVectors.typeOf(schema.getChildren().get(field)).ifPresent(type -> columns.put(name, type));
            }
            return columns;
        }
    }

    @Override
    public List<SourceField> fields(FileSlice file) throws IOException {
        try (Reader reader = reader(file)) {
            return OrcLeaf.allOf(reader.getSchema(), topNames(reader.getSchema())).stream()
                    .map(OrcLeaf::field)
                    .toList();
        }
    }

    @Override
    public Optional<List<SourceField>> schema(FileSlice file, Projection projection) throws IOException {
        return Optional.of(fields(file));
    }

    private List<String> topNames(TypeDescription schema) {
        List<String> names = schema.getFieldNames();
        return !tableColumns.isEmpty() && names.stream().allMatch(name -> name.matches("_col\\d+"))
                ? tableColumns
                : names;
    }

    private static Reader reader(FileSlice file) throws IOException {
        Configuration configuration = new Configuration(false);
        Path name = new Path(null, null, "/" + file.path().substring(file.path().lastIndexOf('/') + 1));
        FSDataInputStream in = new FSDataInputStream(new SeekableFile(file));
        Reader reader = OrcFile.createReader(
                name,
                OrcFile.readerOptions(configuration)
                        .filesystem(new StreamWrapperFileSystem(in, name, file.length(), configuration))
                        .maxLength(file.length())
                        .useUTCTimestamp(true)
                        .convertToProlepticGregorian(true));
        if (reader.getSchema().getCategory() != TypeDescription.Category.STRUCT) {
            reader.close();
            throw file.invalid("it holds values of type " + reader.getSchema() + ", not rows");
        } else if (SchemaEvolution.checkAcidSchema(reader.getSchema())) {
            reader.close();
            throw file.invalid("it belongs to an ACID table; copy the rows to a table that is not transactional");
        }
        return reader;
    }
}
