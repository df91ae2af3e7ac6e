package dev.tessera.ingest.parquet;

import com.google.common.primitives.Bytes;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.TimeBounds;
import dev.tessera.ingest.convert.VectorConverter;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.RowRejects;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads the row groups of a slice, a page of each column at a time. */
final class ParquetRows implements FormatReader {
    private final FileSlice slice;
    private final Writer writer;
    private final @Nullable ZoneId namedZone;
    private final Projection projection;
    private final Predicate<TimeRange> skippable;
    private final List<Optional<Leaf>> leaves;
    private final Iterator<RowGroup> groups;
    private final @Nullable ColumnChunkReader[] chunks;
    private long batchStart;
    private long nextRow;
    private long leftInGroup;

    ParquetRows(
            FileSlice slice,
            Footer footer,
            @Nullable ZoneId namedZone,
            Projection projection,
            Predicate<TimeRange> skippable) {
        this.slice = slice;
        this.writer = new Writer(footer.metadata());
        this.namedZone = namedZone;
        this.projection = projection;
        this.skippable = skippable;
        this.leaves = footer.find(slice, projection);
        this.groups = footer.metadata().getRow_groups().iterator();
        this.chunks = new ColumnChunkReader[leaves.size()];
    }

    @Override
    public @Nullable ColumnBatch next(RowRejects failures) throws IOException {
        while (leftInGroup <= 0) {
            if (!groups.hasNext()) {
                return null;
            }
            RowGroup group = groups.next();
            if (group.getNum_rows() > 0
                    && isOwn(group)
                    && timesOf(group).filter(skippable).isEmpty()) {
                start(group);
            } else {
                nextRow += group.getNum_rows();
            }
        }
        int rows = (int) Math.min(FormatReader.batchRows(chunks.length), leftInGroup);
        List<Vector> columns = new ArrayList<>();
        for (ColumnChunkReader chunk : chunks) {
            DataType type = projection.columns().get(columns.size()).type();
            columns.add(chunk == null ? Vector.constant(type, null, rows) : chunk.read(rows, failures));
        }
        batchStart = nextRow;
        nextRow += rows;
        leftInGroup -= rows;
        return new ColumnBatch(columns, rows);
    }

    @Override
    public long rowNumber(int row) {
        return batchStart + row + 1;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(chunks);
    }

    private boolean isOwn(RowGroup group) {
        long bytes = group.getColumns().stream()
                .mapToLong(column -> column.getMeta_data().getTotal_compressed_size())
                .sum();
        return slice.owns(Pages.start(group.getColumns().get(0).getMeta_data()), bytes);
    }

    private void start(RowGroup group) throws IOException {
        close();
        for (int index = 0; index < chunks.length; index++) {
            if (leaves.get(index).isPresent()) {
                Leaf leaf = leaves.get(index).get();
                VectorConverter converter = new VectorConverter(
                        projection.columns().get(index),
                        leaf.type().orElseThrow(),
                        instantsIn(leaf),
                        projection.zone());
                chunks[index] =
                        new ColumnChunkReader(leaf, calendar(leaf), converter, new Pages(slice, chunkOf(group, leaf)));
            }
        }
        leftInGroup = group.getNum_rows();
    }

    /** Empty unless the statistics show that every row has a time, and within what range. */
    private Optional<TimeRange> timesOf(RowGroup group) throws IOException {
        Leaf leaf = projection.timeIndex() < 0
                ? null
                : leaves.get(projection.timeIndex()).orElse(null);
        if (leaf == null || (leaf.physical() != Type.INT32 && leaf.physical() != Type.INT64) || leaf.isUnsigned()) {
            return Optional.empty();
        }
        Statistics statistics = chunkOf(group, leaf).getStatistics();
        if (statistics == null || !statistics.isSetNull_count() || statistics.getNull_count() > 0) {
            return Optional.empty();
        }
        byte[] min = statistics.isSetMin_value() ? statistics.getMin_value() : statistics.getMin();
        byte[] max = statistics.isSetMax_value() ? statistics.getMax_value() : statistics.getMax();
        if (min == null || max == null) {
            return Optional.empty();
        }
        ByteBuffer both = ByteBuffer.wrap(Bytes.concat(min, max));
        Vector extremes = LogicalValues.of(
                leaf,
                leaf.type().orElseThrow(),
                calendar(leaf),
                new StoredValues(leaf, Encoding.PLAIN, both, 2).read(2));
        return TimeBounds.of(
                projection.columns().get(projection.timeIndex()), extremes, instantsIn(leaf), projection.zone());
    }

    private @Nullable ZoneId instantsIn(Leaf leaf) {
        return writer.instantsIn(leaf, projection.zone(), namedZone, slice);
    }

    private @Nullable HybridCalendar calendar(Leaf leaf) {
        return writer.calendar(leaf, instantsIn(leaf));
    }

    private static ColumnMetaData chunkOf(RowGroup group, Leaf leaf) {
        return group.getColumns().get(leaf.index()).getMeta_data();
    }
}
