package dev.tessera.ingest.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.text.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Delimited text with quotes, as RFC 4180 and spreadsheets write it. Without a delimiter, the file's start shows it.
 *
 * @param headed whether a header names the cells; if not, they go by each column's {@code position}
 */
public record CsvFormat(String encoding, @Nullable String delimiter, boolean headed) implements FileFormat {
    static final char QUOTE = '"';

    private static final int BOM_BYTES = 3;
    private static final byte BOM_START = (byte) 0xEF;

    @Override
    public FormatReader open(FileSlice slice, Projection projection, Predicate<TimeRange> skippable)
            throws IOException {
        TextFile file = new TextFile(slice, encoding);
        return new CsvRows(file, CsvLayout.find(file.whole(), this, projection), projection);
    }

    @Override
    public List<SourceField> fields(FileSlice file) throws IOException {
        List<String> names = shape(file).names();
        return IntStream.range(0, names.size())
                // R and pandas give their row numbers no name.
                .mapToObj(cell -> new SourceField(
                        List.of(headed ? names.get(cell) : "column" + (cell + 1)),
                        null,
                        !headed || cell > 0 || !names.get(0).isEmpty()))
                .toList();
    }

    @Override
    public Optional<List<SourceField>> schema(FileSlice file, Projection projection) throws IOException {
        return headed
                ? Optional.of(CsvLayout.find(new TextFile(file, encoding), this, projection)
                        .fields())
                : Optional.empty();
    }

    /** What the start of a file suggests, when no columns are known to look for. */
    public CsvShape shape(FileSlice file) throws IOException {
        return CsvShape.of(new TextFile(file, encoding), delimiter);
    }

    /** A quoted cell may hold line ends, so this follows the quotes through the file. */
    @Override
    public long[] splitOffsets(FileSlice file, long[] offsets, Projection projection) throws IOException {
        TextFile text = new TextFile(file, encoding);
        CsvLayout layout =
                CsvLayout.find(text, this, new Projection(List.of(), projection.declared(), -1, projection.zone()));
        if (!text.splittable() || layout.padded() || layout.delimiter().getBytes(UTF_8).length > 1) {
            return new long[0];
        }
        try (InputStream in = file.open(0)) {
            return recordStarts(in, offsets, layout);
        }
    }

    private static long[] recordStarts(InputStream in, long[] offsets, CsvLayout layout) throws IOException {
        long[] starts = new long[offsets.length];
        int found = 0;
        char separator = layout.delimiter().charAt(0);
        byte[] buffer = new byte[1 << 16];
        long position = 0;
        long lines = 0;
        boolean quoted = false;
        boolean quoteOpens = true;
        for (int length = in.read(buffer); length > 0 && found < starts.length; length = in.read(buffer)) {
            for (int at = 0; at < length; at++) {
                byte next = buffer[at];
                if (next == QUOTE && (quoted || quoteOpens || (position + at == BOM_BYTES && buffer[0] == BOM_START))) {
                    quoted = !quoted;
                    quoteOpens = true;
                } else {
                    quoteOpens = next == separator || next == '\n' || next == '\r';
                }
                if (next == '\n' && ++lines > layout.lastHeaderLine() && !quoted) {
                    while (found < starts.length && offsets[found] <= position + at) {
                        starts[found++] = position + at + 1;
                    }
                }
            }
            position += length;
        }
        return Arrays.copyOf(starts, found);
    }
}
