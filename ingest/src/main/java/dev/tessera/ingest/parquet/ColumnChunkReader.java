package dev.tessera.ingest.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.ingest.convert.RowFailures;
import dev.tessera.ingest.convert.VectorConverter;
import dev.tessera.ingest.row.RowRejects;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of a row group as the cube's type. The chunk's dictionary is converted once, and all batches from its
 * dictionary-encoded pages share it.
 */
final class ColumnChunkReader implements Closeable {
    private final Leaf leaf;
    private final DataType storedType;
    private final @Nullable HybridCalendar calendar;
    private final VectorConverter converter;
    private final Pages pages;
    private final RowFailures badEntries = new RowFailures();

    /** Its last entry is NULL. */
    private @Nullable Vector dictionary;

    private @Nullable HybridRuns levels;
    private @Nullable HybridRuns ids;
    private @Nullable StoredValues values;
    private int leftInPage;

    ColumnChunkReader(Leaf leaf, @Nullable HybridCalendar calendar, VectorConverter converter, Pages pages) {
        this.leaf = leaf;
        this.storedType = leaf.type().orElseThrow();
        this.calendar = calendar;
        this.converter = converter;
        this.pages = pages;
    }

    Vector read(int count, RowRejects failures) throws IOException {
        List<Vector> pieces = new ArrayList<>();
        for (int done = 0; done < count; ) {
            while (leftInPage <= 0) {
                startPage(pages.next());
            }
            int first = done;
            int rows = Math.min(leftInPage, count - done);
            pieces.add(readFromPage(rows, (row, reason) -> failures.reject(first + row, reason)));
            leftInPage -= rows;
            done += rows;
        }
        if (pieces.size() == 1) {
            return pieces.get(0);
        } else if (!pieces.stream().allMatch(DictionaryVector.class::isInstance)) {
            return Vector.concat(pieces);
        }
        int[][] entries =
                pieces.stream().map(piece -> ((DictionaryVector) piece).ids()).toArray(int[][]::new);
        return new DictionaryVector(requireNonNull(dictionary), Ints.concat(entries), count);
    }

    @Override
    public void close() throws IOException {
        pages.close();
    }

    private void startPage(Pages.Page page) throws IOException {
        PageHeader header = page.header();
        ByteBuffer body = page.body();
        if (header.isSetDictionary_page_header()) {
            int size = Objects.checkIndex(header.getDictionary_page_header().getNum_values(), body.remaining() + 1);
            Vector entries = LogicalValues.of(
                    leaf, storedType, calendar, new StoredValues(leaf, Encoding.PLAIN, body, size).read(size));
            boolean[] nulls = new boolean[size + 1];
            nulls[size] = true;
            dictionary = converter.convert(spread(entries, nulls), badEntries::add);
        } else if (header.isSetData_page_header_v2()) {
            DataPageHeaderV2 data = header.getData_page_header_v2();
            body.position(data.getRepetition_levels_byte_length());
            startLevels(body, data.getDefinition_levels_byte_length());
            startValues(data.getEncoding(), body, data.getNum_values());
        } else if (header.isSetData_page_header()) {
            DataPageHeader data = header.getData_page_header();
            if (leaf.level() > 0 && data.getDefinition_level_encoding() != Encoding.RLE) {
                throw new IOException(
                        "column " + leaf.name() + " has BIT_PACKED levels, which are obsolete; rewrite it");
            }
            startLevels(body, leaf.level() == 0 ? 0 : body.getInt());
            startValues(data.getEncoding(), body, data.getNum_values());
        }
    }

    private void startLevels(ByteBuffer body, int length) {
        levels = leaf.level() == 0
                ? null
                : new HybridRuns(body.slice(body.position(), length), BytesUtils.getWidthFromMaxInt(leaf.level()));
        body.position(body.position() + length);
    }

    private void startValues(@Nullable Encoding encoding, ByteBuffer body, int count) throws IOException {
        if (encoding == null) {
            throw new IOException("column " + leaf.name() + " has an encoding that is not known");
        } else if (encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY) {
            int width = body.hasRemaining() ? body.get() : 0;
            ids = new HybridRuns(body, width);
        } else {
            ids = null;
            values = new StoredValues(leaf, encoding, body, count);
        }
        leftInPage = count;
    }

    private Vector readFromPage(int rows, RowRejects failures) {
        boolean[] nulls = readNulls(rows);
        int present = rows;
        for (int row = 0; nulls != null && row < rows; row++) {
            present -= nulls[row] ? 1 : 0;
        }
        if (ids == null) {
            Vector dense = LogicalValues.of(
                    leaf, storedType, calendar, requireNonNull(values).read(present));
            return converter.convert(nulls == null ? dense : spread(dense, nulls), failures);
        }
        int nullEntry = requireNonNull(dictionary).size() - 1;
        int[] entries = new int[rows];
        ids.read(entries, present);
        for (int i = 0; i < present; i++) {
            Objects.checkIndex(entries[i], nullEntry);
        }
        for (int row = rows - 1; nulls != null && row >= present; row--) {
            entries[row] = nulls[row] ? nullEntry : entries[--present];
        }
        badEntries.forEachUse(entries, rows, failures);
        return new DictionaryVector(dictionary, entries, rows);
    }

    private boolean @Nullable [] readNulls(int rows) {
        if (levels == null || levels.skipIfAll(leaf.level(), rows)) {
            return null;
        }
        int[] read = new int[rows];
        levels.read(read, rows);
        boolean[] nulls = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            nulls[row] = read[row] < leaf.level();
        }
        return nulls;
    }

    /** Puts NULLs between values that have none. */
    private static Vector spread(Vector dense, boolean[] nulls) {
        int next = 0;
        if (dense instanceof BytesVector bytes) {
            int[] offsets = new int[nulls.length + 1];
            for (int row = 0; row < nulls.length; row++) {
                next += nulls[row] ? 0 : 1;
                offsets[row + 1] = bytes.offsets()[next];
            }
            return new BytesVector(dense.type(), bytes.bytes(), offsets, nulls, nulls.length);
        }
        long[] present = ((LongVector) dense).values();
        long[] all = new long[nulls.length];
        for (int row = 0; row < nulls.length; row++) {
            all[row] = nulls[row] ? 0 : present[next++];
        }
        return new LongVector(dense.type(), all, nulls, nulls.length);
    }
}
