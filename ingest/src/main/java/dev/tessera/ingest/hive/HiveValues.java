package dev.tessera.ingest.hive;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.RowFailures;
import dev.tessera.ingest.convert.TextConverter;
import dev.tessera.ingest.row.RowRejects;
import dev.tessera.ingest.row.SourceColumn;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts the text of a CHAR or VARCHAR column, or of a timestamp that may have several formats. Not thread-safe. */
final class HiveValues {
    private final SourceColumn column;
    private final @Nullable CharType charType;
    private final List<TextConverter> byFormat = new ArrayList<>();
    private final TextConverter usual;

    // The batches of a Parquet row group share a dictionary, which is converted once.
    private @Nullable Vector dictionary;
    private @Nullable Vector entries;
    private RowFailures badEntries = new RowFailures();

    HiveValues(SourceColumn column, @Nullable CharType charType, List<String> formats, ZoneId zone) {
        this.column = column;
        this.charType = charType;
        this.usual = new TextConverter(column, zone);
        for (String format : formats) {
            Table.Mapping mapping = new Table.Mapping(column.mapping().path(), format, 1);
            byFormat.add(new TextConverter(new SourceColumn(column.name(), column.type(), mapping), zone));
        }
    }

    Vector convert(Vector values, RowRejects failures) {
        if (!(values instanceof DictionaryVector coded)) {
            return convertFlat((BytesVector) values, failures);
        }
        if (coded.dictionary() != dictionary) {
            dictionary = coded.dictionary();
            badEntries = new RowFailures();
            entries = convertFlat((BytesVector) dictionary.flatten(), badEntries::add);
        }
        badEntries.forEachUse(coded.ids(), coded.size(), failures);
        return new DictionaryVector(requireNonNull(entries), coded.ids(), coded.size());
    }

    private Vector convertFlat(BytesVector text, RowRejects failures) {
        boolean string = column.type().equals(DataType.STRING);
        if (string && staysWhole(text)) {
            return text;
        }
        VectorBuilder out = new VectorBuilder(column.type(), text.size());
        for (int row = 0; row < text.size(); row++) {
            int from = text.offsets()[row];
            int to = end(text, row);
            try {
                if (text.isNull(row) || (from == to && !string)) {
                    out.appendNull();
                } else {
                    append(text.bytes(), from, to, out);
                }
            } catch (BadValue bad) {
                failures.reject(row, bad.reason(column, text.string(row)));
                out.appendNull();
            }
        }
        return out.build();
    }

    private boolean staysWhole(BytesVector text) {
        for (int row = 0; row < text.size(); row++) {
            if (end(text, row) < text.offsets()[row + 1]) {
                return false;
            }
        }
        return true;
    }

    private int end(BytesVector text, int row) {
        int end = text.offsets()[row + 1];
        return charType == null ? end : charType.end(text.bytes(), text.offsets()[row], end);
    }

    /** The first format that fits counts, as in Hive. */
    private void append(byte[] text, int from, int to, VectorBuilder out) {
        for (TextConverter format : byFormat) {
            if (appends(format, text, from, to, out)) {
                return;
            }
        }
        usual.append(text, from, to, out);
    }

    private static boolean appends(TextConverter format, byte[] text, int from, int to, VectorBuilder out) {
        try {
            format.append(text, from, to, out);
            return true;
        } catch (BadValue ofAnotherFormat) {
            return false;
        }
    }
}
