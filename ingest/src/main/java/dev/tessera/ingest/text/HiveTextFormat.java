package dev.tessera.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.TextColumns;
import dev.tessera.ingest.convert.Utf8Text;
import dev.tessera.ingest.format.FieldMatcher;
import dev.tessera.ingest.format.FieldPath;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.RejectReason;
import dev.tessera.ingest.row.SourceColumn;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Hive's delimited text: no quotes, and a marker for NULL.
 *
 * @param fields the folded name of each field of a line
 * @param escape the byte that makes the next one plain, or -1
 */
public record HiveTextFormat(
        List<String> fields, byte delimiter, int escape, String nullMarker, int headerLines, String encoding)
        implements FileFormat {

    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        FieldMatcher matcher = FieldMatcher.ofSchema(projection);
        int[] fieldOfColumn = projection.columns().stream()
                .mapToInt(column -> fieldOf(column, matcher.paths(column), slice))
                .toArray();
        TextFile file = new TextFile(slice, encoding);
        return new LineReader(
                file,
                file.utf8(),
                projection.columns().size(),
                new Decoder(this, projection, fieldOfColumn, slice.start() == 0 ? headerLines : 0));
    }

    @Override
    public long[] splitOffsets(FileSlice file, long[] offsets, Projection projection) throws IOException {
        return headerLines > 1 ? new long[0] : new TextFile(file, encoding).lineStarts(offsets);
    }

    /** The place of a column's field, or -1 if these lines have none. */
    private int fieldOf(SourceColumn column, List<FieldPath> readings, FileSlice slice) {
        for (FieldPath path : readings) {
            int place = fields.indexOf(SourceColumn.fold(path.toString()));
            String top = path.folded().get(0);
            if (place >= 0) {
                return place;
            } else if (fields.contains(top)) {
                throw slice.invalid("column " + column.name() + " lies inside " + top
                        + ", and the fields of a struct, list or map cannot be read from delimited text");
            }
        }
        return -1;
    }

    private static final class Decoder implements LineReader.Decoder {
        private final HiveTextFormat format;
        private final byte[] nullMarker;
        private final int linesToSkip;
        private final TextColumns columns;
        private final int[] fieldOfColumn;

        /** Field {@code i} of the current line ends before {@code starts[i + 1]}. */
        private final int[] starts;

        Decoder(HiveTextFormat format, Projection projection, int[] fieldOfColumn, int linesToSkip) {
            this.format = format;
            this.nullMarker = format.nullMarker.getBytes(UTF_8);
            this.linesToSkip = linesToSkip;
            this.columns = new TextColumns(projection);
            this.fieldOfColumn = fieldOfColumn;
            this.starts = new int[Arrays.stream(fieldOfColumn).max().orElse(-1) + 2];
        }

        @Override
        public boolean isRow(long line, byte[] bytes, int from, int to) {
            return line >= linesToSkip;
        }

        @Override
        public @Nullable RejectReason add(byte[] bytes, int from, int to) {
            if (to - from > Limits.RECORD_BYTES) {
                columns.abandon(Limits.RECORD_TOO_LARGE);
                return columns.endRow();
            }
            int found = findFields(bytes, from, to);
            for (int column = 0; column < fieldOfColumn.length; column++) {
                int field = fieldOfColumn[column];
                if (field >= 0 && field < found) {
                    set(column, bytes, starts[field], starts[field + 1] - 1);
                }
            }
            return columns.endRow();
        }

        @Override
        public ColumnBatch take() {
            return columns.take();
        }

        private int findFields(byte[] bytes, int from, int to) {
            int found = 0;
            starts[0] = from;
            for (int at = from; at <= to && found < starts.length - 1; at++) {
                if (at == to || bytes[at] == format.delimiter) {
                    starts[++found] = at + 1;
                } else if ((bytes[at] & 0xFF) == format.escape && at + 1 < to) {
                    at++;
                }
            }
            return found;
        }

        private void set(int column, byte[] bytes, int from, int to) {
            if (Arrays.equals(bytes, from, to, nullMarker, 0, nullMarker.length)
                    || (from == to && !columns.type(column).equals(DataType.STRING))) {
                return;
            }
            if (!Utf8Text.isValid(bytes, from, to)) {
                columns.fail(
                        column,
                        new BadValue("it is not UTF-8; set the table's serialization.encoding"),
                        new String(bytes, from, to - from, UTF_8));
            } else if (format.escape < 0) {
                columns.set(column, bytes, from, to);
            } else {
                byte[] plain = new byte[to - from];
                columns.set(column, plain, 0, unescape(bytes, from, to, plain));
            }
        }

        private int unescape(byte[] bytes, int from, int to, byte[] plain) {
            int length = 0;
            for (int at = from; at < to; at++) {
                byte next = bytes[at];
                if ((next & 0xFF) == format.escape && at + 1 < to) {
                    next = bytes[++at];
                    next = next == 'n' ? (byte) '\n' : next == 'r' ? (byte) '\r' : next;
                }
                plain[length++] = next;
            }
            return length;
        }
    }
}
