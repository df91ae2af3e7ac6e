package dev.tessera.ingest.csv;

import dev.tessera.ingest.format.FieldMatcher;
import dev.tessera.ingest.format.FieldPath;
import dev.tessera.ingest.format.FileSchema;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.ingest.text.TextFile;
import dev.tessera.sql.dialect.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where a CSV file keeps its columns.
 *
 * @param padded whether the header has a space after each delimiter, which shows that such spaces are not data
 * @param lastHeaderLine records that start on this line or before it are not data
 * @param header the name of each cell; empty if columns go by position
 * @param width the most cells that a record may fill
 */
record CsvLayout(String delimiter, boolean padded, long lastHeaderLine, List<FieldPath> header, int width) {

    static CsvLayout find(TextFile file, CsvFormat format, Projection projection) throws IOException {
        List<String> delimiters = FirstRecord.delimiters(format.delimiter());
        List<CsvLayout> candidates = new ArrayList<>();
        Set<String> declared = projection.declared().stream()
                .map(column -> String.join(".", column.mapping().path()))
                .collect(Collectors.toSet());
        for (String delimiter : delimiters) {
            FirstRecord.read(file, delimiter).forEach(record -> candidates.add(asHeader(record, delimiter, declared)));
        }
        if (candidates.isEmpty()) {
            return new CsvLayout(delimiters.get(0), false, 0, List.of(), Limits.CELLS);
        }
        return format.headed() ? headed(file, candidates, projection) : headless(candidates, projection);
    }

    List<SourceField> fields() {
        return header.stream().map(name -> SourceField.untyped(name.steps())).toList();
    }

    /** The cell of each column, or -1. */
    int[] cellsOf(Projection projection, FileSlice file) {
        FileSchema schema = new FileSchema(file, fields(), projection);
        return projection.columns().stream()
                .mapToInt(column -> header.isEmpty() ? column.mapping().position() - 1 : schema.find(column))
                .toArray();
    }

    /** The header is the first record that names the most of the table's columns. */
    private static CsvLayout headed(TextFile file, List<CsvLayout> candidates, Projection projection) {
        FieldMatcher matcher = FieldMatcher.ofSchema(projection);
        List<List<String>> wanted = projection.declared().stream()
                .flatMap(column -> matcher.paths(column).stream())
                .map(FieldPath::folded)
                .toList();
        CsvLayout best = Collections.max(
                candidates,
                Comparator.<CsvLayout>comparingLong(layout -> layout.named(wanted))
                        .thenComparingLong(layout -> -layout.lastHeaderLine)
                        .thenComparingInt(CsvLayout::width));
        if (best.named(wanted) == 0 && !wanted.isEmpty()) {
            List<String> names =
                    projection.declared().stream().map(SourceColumn::field).toList();
            throw file.slice()
                    .invalid("no header names any of the columns " + names
                            + "; set `header: false` if the file has none, or check `delimiter` and `encoding`."
                            + Suggestions.nearest(
                                    String.join(".", wanted.get(0)),
                                    best.header.stream()
                                            .map(FieldPath::toString)
                                            .toList()));
        }
        return best;
    }

    /** The delimiter is the one that gives the most records a cell for every column. */
    private static CsvLayout headless(List<CsvLayout> candidates, Projection projection) {
        int needed = projection.declared().stream()
                .mapToInt(column -> column.mapping().position())
                .max()
                .orElse(0);
        Map<String, Integer> scores = new LinkedHashMap<>();
        candidates.forEach(record -> scores.merge(record.delimiter, Math.min(record.width, needed), Integer::sum));
        String delimiter =
                Collections.max(scores.entrySet(), Map.Entry.comparingByValue()).getKey();
        CsvLayout first = candidates.stream()
                .filter(record -> record.delimiter.equals(delimiter))
                .findFirst()
                .orElseThrow();
        return new CsvLayout(delimiter, false, 0, List.of(), Math.max(needed, first.width));
    }

    private static CsvLayout asHeader(FirstRecord record, String delimiter, Set<String> declared) {
        List<FieldPath> names = record.names(declared).stream()
                .map(name -> FieldPath.of(List.of(name)))
                .toList();
        return new CsvLayout(delimiter, record.padded(), record.line(), names, names.size());
    }

    /** An empty name counts only in the first line, since any row may have an empty cell. */
    private long named(List<List<String>> wanted) {
        Set<List<String>> names = header.stream()
                .filter(name -> !name.toString().isEmpty() || lastHeaderLine == 1)
                .map(FieldPath::folded)
                .collect(Collectors.toSet());
        return wanted.stream().filter(names::contains).count();
    }
}
