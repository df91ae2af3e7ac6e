package dev.tessera.ingest.csv;

import com.google.common.base.CharMatcher;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.text.TextFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of the records at the start of a file, among which is its header.
 *
 * @param cells without the spaces and quotes around them
 * @param written the cells with those
 * @param padded whether there is a space after each delimiter
 */
record FirstRecord(long line, long lastLine, List<String> cells, List<String> written, boolean padded) {
    private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|");
    private static final int MAX_RECORDS = 100;

    /** The delimiters to try, given what the cube declares. */
    static List<String> delimiters(@Nullable String declared) {
        return declared == null ? DELIMITERS : List.of(declared);
    }

    /** Those that are not blank. */
    static List<FirstRecord> read(TextFile file, String delimiter) throws IOException {
        List<FirstRecord> first = new ArrayList<>();
        try (CsvRecords records = new CsvRecords(file, delimiter, false)) {
            while (first.size() < MAX_RECORDS && records.piled() < Limits.RECORD_BYTES && records.next()) {
                if (!records.blank(0, records.cells())) {
                    first.add(of(records));
                }
            }
        } catch (CsvRecords.Malformed wrongDelimiter) {
            if (first.isEmpty() && wrongDelimiter.tooManyCells) {
                throw wrongDelimiter;
            }
            // If it is the right one after all, reading the rows meets the fault again and reports it.
            return first;
        }
        return first;
    }

    /** The names of a header. One keeps its spaces and quotes if a column has them, or only they tell it from another. */
    List<String> names(Set<String> declared) {
        Multiset<String> counts = HashMultiset.create(cells);
        return IntStream.range(0, cells.size())
                .mapToObj(cell -> declared.contains(written.get(cell)) || (!padded && counts.count(cells.get(cell)) > 1)
                        ? written.get(cell)
                        : cells.get(cell))
                .toList();
    }

    /** After a space, a quote opens no cell, and so is still there. */
    private static String trimmed(String cell) {
        String text = CharMatcher.whitespace().trimFrom(cell);
        boolean quoted = text.length() > 1
                && text.charAt(0) == CsvFormat.QUOTE
                && text.charAt(text.length() - 1) == CsvFormat.QUOTE;
        return quoted ? CharMatcher.whitespace().trimFrom(text.substring(1, text.length() - 1)) : text;
    }

    private static FirstRecord of(CsvRecords record) {
        List<String> cells =
                IntStream.range(0, record.cells()).mapToObj(record::cell).toList();
        boolean padded = cells.size() > 1 && cells.stream().skip(1).allMatch(cell -> cell.startsWith(" "));
        long breaks = cells.stream().mapToLong(CharMatcher.is('\n')::countIn).sum();
        return new FirstRecord(
                record.line(),
                record.line() + breaks,
                cells.stream().map(FirstRecord::trimmed).toList(),
                cells,
                padded);
    }
}
