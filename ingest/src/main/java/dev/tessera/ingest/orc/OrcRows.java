package dev.tessera.ingest.orc;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.TimeBounds;
import dev.tessera.ingest.convert.VectorConverter;
import dev.tessera.ingest.format.FileSchema;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.RowRejects;
import dev.tessera.ingest.row.SourceColumn;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.DateColumnStatistics;
import org.apache.orc.IntegerColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.apache.orc.TimestampColumnStatistics;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Reads the stripes of a slice. */
final class OrcRows implements FormatReader {
    private final Reader reader;
    private final Projection projection;
    private final List<Optional<Field>> fields = new ArrayList<>();
    private final boolean[] included;
    private final Deque<StripeInformation> stripes = new ArrayDeque<>();
    private final VectorizedRowBatch batch;
    private @Nullable RecordReader stripe;
    private long batchStart;

    /** A column of the file: its place in each struct from the root down. */
    private record Field(
            List<Integer> places,
            int id,
            DataType type,
            @Nullable ZoneId instantsIn,
            VectorConverter converter) {}

    OrcRows(FileSlice slice, Reader reader, List<String> names, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        this.reader = reader;
        this.projection = projection;
        this.included = new boolean[reader.getSchema().getMaximumId() + 1];
        included[0] = true;
        List<OrcLeaf> leaves = OrcLeaf.allOf(reader.getSchema(), names);
        FileSchema schema =
                new FileSchema(slice, leaves.stream().map(OrcLeaf::field).toList(), projection);
        for (SourceColumn column : projection.columns()) {
            int place = schema.find(column);
            fields.add(place < 0 ? Optional.empty() : Optional.of(include(column, leaves.get(place))));
        }
        this.batch = reader.getSchema().createRowBatch(TypeDescription.RowBatchVersion.USE_DECIMAL64, (int)
                Math.min(FormatReader.batchRows(included.length), reader.getNumberOfRows() + 1));
        List<StripeStatistics> statistics = projection.timeIndex() < 0 ? List.of() : reader.getStripeStatistics();
        for (int index = 0; index < reader.getStripes().size(); index++) {
            StripeInformation next = reader.getStripes().get(index);
            if (slice.owns(next.getOffset(), next.getLength())
                    && (index >= statistics.size()
                            || timesOf(statistics.get(index), next)
                                    .filter(skippable)
                                    .isEmpty())) {
                stripes.add(next);
            }
        }
    }

    @Override
    public @Nullable ColumnBatch next(RowRejects failures) throws IOException {
        while (stripe == null || !readBatch(stripe)) {
            IOUtils.close(stripe);
            stripe = null;
            StripeInformation next = stripes.poll();
            if (next == null) {
                return null;
            }
            stripe = reader.rows(reader.options().range(next.getOffset(), 1).include(included));
        }
        List<Vector> columns = new ArrayList<>();
        for (Optional<Field> field : fields) {
            DataType type = projection.columns().get(columns.size()).type();
            columns.add(field.isEmpty() ? Vector.constant(type, null, batch.size) : read(field.get(), failures));
        }
        return new ColumnBatch(columns, batch.size);
    }

    @Override
    public long rowNumber(int row) {
        return batchStart + row + 1;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(stripe, reader);
    }

    private boolean readBatch(RecordReader rows) throws IOException {
        batchStart = rows.getRowNumber();
        return rows.nextBatch(batch);
    }

    private Vector read(Field field, RowRejects failures) {
        ColumnVector vector = batch.cols[field.places.get(0)];
        for (int place : field.places.subList(1, field.places.size())) {
            vector = ((StructColumnVector) vector).fields[place];
        }
        return field.converter.convert(OrcVectors.copy(vector, field.type, batch.size), failures);
    }

    private Field include(SourceColumn column, OrcLeaf found) {
        TypeDescription leaf = found.type();
        for (TypeDescription type = leaf; type != null; type = type.getParent()) {
            included[type.getId()] = true;
        }
        DataType stored = OrcVectors.typeOf(leaf).orElseThrow();
        ZoneId instantsIn = leaf.getCategory() == TypeDescription.Category.TIMESTAMP_INSTANT ? projection.zone() : null;
        return new Field(
                found.places(),
                leaf.getId(),
                stored,
                instantsIn,
                new VectorConverter(column, stored, instantsIn, projection.zone()));
    }

    /** Empty unless the statistics show that every row has a time, and within what range. */
    private Optional<TimeRange> timesOf(StripeStatistics statistics, StripeInformation of) {
        Field time = fields.get(projection.timeIndex()).orElse(null);
        ColumnStatistics values = time == null ? null : statistics.getColumnStatistics()[time.id];
        if (time == null || values == null || values.getNumberOfValues() < Math.max(1, of.getNumberOfRows())) {
            return Optional.empty();
        }
        Vector extremes;
        if (values instanceof IntegerColumnStatistics numbers) {
            extremes = LongVector.of(time.type, numbers.getMinimum(), numbers.getMaximum());
        } else if (values instanceof DateColumnStatistics days) {
            extremes = LongVector.of(time.type, days.getMinimumDayOfEpoch(), days.getMaximumDayOfEpoch());
        } else if (values instanceof TimestampColumnStatistics times
                && reader.getWriterVersion().includes(OrcFile.WriterVersion.ORC_135)) {
            // Earlier writers kept these in their own zone. They are truncated to milliseconds.
            extremes = LongVector.of(
                    time.type,
                    times.getMinimumUTC().getTime() * 1000,
                    times.getMaximumUTC().getTime() * 1000 + 999);
        } else {
            return Optional.empty();
        }
        return TimeBounds.of(
                projection.columns().get(projection.timeIndex()), extremes, time.instantsIn, projection.zone());
    }
}
