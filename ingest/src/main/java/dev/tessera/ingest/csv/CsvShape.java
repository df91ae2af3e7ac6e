package dev.tessera.ingest.csv;

import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.text.TextFile;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The delimiter and the header that a file's first records suggest.
 *
 * @param names the cells of the header or, if there seems to be none, of the widest record
 */
public record CsvShape(String delimiter, boolean headed, List<String> names) {
    private static final Pattern VALUE = Pattern.compile("[-+(]?\\p{Sc}?[-.]?\\d[\\d.,:/ TZ+-]*\\p{Sc}?\\)?");
    private static final Pattern YEAR_OR_DATE = Pattern.compile("(19|20)\\d\\d|\\d+([-/])\\d+(\\2\\d+)?");
    private static final int MAX_HEADER_CANDIDATES = 10;

    static CsvShape of(TextFile file, @Nullable String declared) throws IOException {
        String delimiter = ",";
        List<FirstRecord> records = List.of();
        long best = Long.MIN_VALUE;
        for (String candidate : FirstRecord.delimiters(declared)) {
            List<FirstRecord> read = FirstRecord.read(file, candidate);
            if (!read.isEmpty() && regularity(read) > best) {
                best = regularity(read);
                delimiter = candidate;
                records = read;
            }
        }
        if (records.isEmpty()) {
            return new CsvShape(delimiter, true, List.of());
        }
        int usual = usualWidth(records);
        long fullest = records.stream()
                .filter(record -> record.cells().size() == usual)
                .mapToLong(CsvShape::filled)
                .max()
                .orElseThrow();
        List<FirstRecord> table =
                records.stream().filter(record -> 2 * filled(record) > fullest).toList();
        Optional<FirstRecord> header = header(table, fullest);
        FirstRecord named = header.orElseGet(() -> Collections.max(table, Comparator.comparingLong(CsvShape::filled)));
        return new CsvShape(delimiter, header.isPresent(), named.names(Set.of()));
    }

    /** The right delimiter splits many records into the same number of cells. In a single column it splits none. */
    private static long regularity(List<FirstRecord> records) {
        long divided =
                records.stream().filter(record -> record.cells().size() > 1).count();
        int usual = usualWidth(records);
        long regular = records.stream()
                .filter(record -> record.cells().size() == usual)
                .count();
        return usual == 1 ? -divided : (divided + regular) * (Limits.CELLS + 1) + usual;
    }

    private static int usualWidth(List<FirstRecord> records) {
        Map<Integer, Long> counts = records.stream()
                .map(record -> record.cells().size())
                .filter(width -> width > 1)
                .collect(Collectors.groupingBy(width -> width, Collectors.counting()));
        if (3 * counts.values().stream().mapToLong(Long::longValue).sum() < records.size()) {
            return 1;
        }
        return Collections.max(
                        counts.entrySet(),
                        Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .getKey();
    }

    /** The fullest record of names above the values. Titles that look like either are told by the gap below them. */
    private static Optional<FirstRecord> header(List<FirstRecord> table, long fullest) {
        FirstRecord best = null;
        FirstRecord setOff = null;
        boolean pastValues = false;
        for (int index = 0; index < Math.min(table.size(), MAX_HEADER_CANDIDATES); index++) {
            FirstRecord record = table.get(index);
            boolean afterGap = index > 0 && record.line() > table.get(index - 1).lastLine() + 1;
            boolean sameAsNext = index + 1 < table.size() && namesPeriods(table.get(index + 1));
            if (values(record).isEmpty() || (best == null && namesPeriods(record) && !sameAsNext)) {
                if (best == null ? afterGap || !pastValues : Math.min(filled(record), fullest) > filled(best)) {
                    best = record;
                    setOff = null;
                } else if (best != null && filled(record) >= filled(best) && afterGap) {
                    setOff = record;
                }
            } else if (filled(record) >= fullest && best != null) {
                return Optional.of(setOff == null ? best : setOff);
            } else {
                pastValues |= filled(record) >= fullest;
            }
        }
        return Optional.ofNullable(best);
    }

    /** As in a table with a column for each year. */
    private static boolean namesPeriods(FirstRecord record) {
        List<String> values = values(record);
        return values.size() > 1 && values.stream().allMatch(YEAR_OR_DATE.asMatchPredicate());
    }

    private static List<String> values(FirstRecord record) {
        return record.cells().stream().filter(VALUE.asMatchPredicate()).toList();
    }

    /** The first cell always counts: R and pandas give their row numbers no name. */
    private static long filled(FirstRecord record) {
        return 1
                + record.cells().stream()
                        .skip(1)
                        .filter(cell -> !cell.isEmpty())
                        .count();
    }
}
