package dev.tessera.cli.output;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.UnaryOperator;

/** CSV with a header. NULL is an empty cell, and an empty string is {@code ""}. */
public final class CsvPrinter implements RowSink {
    private final CsvWriter csv;
    private final UnaryOperator<String> guard;

    /** Quotes what a program that also cuts at semicolons and tabs would take for several cells. */
    private static final class QuoteSeparators implements QuoteStrategy {
        @Override
        public boolean quoteValue(int line, int field, String value) {
            return value.indexOf(';') >= 0 || value.indexOf('\t') >= 0;
        }

        @Override
        public boolean quoteEmpty(int line, int field) {
            return true;
        }
    }

    /** Every text, column names included, passes through the guard first. */
    public CsvPrinter(PrintWriter out, UnaryOperator<String> guard) {
        this.csv = CsvWriter.builder()
                .quoteStrategy(new QuoteSeparators())
                .lineDelimiter(LineDelimiter.LF)
                .build(out);
        this.guard = guard;
    }

    @Override
    public void start(List<String> columns) {
        csv.writeRecord(columns.stream().map(guard).toList());
    }

    @Override
    public void add(List<Cell> row) {
        CsvWriter.CsvWriterRecord line = csv.writeRecord();
        for (Cell cell : row) {
            line.writeField(
                    switch (cell.kind()) {
                        case NULL -> null;
                        case TEXT -> guard.apply(cell.text());
                        case BOOLEAN, NUMBER -> cell.text();
                    });
        }
        line.endRecord();
    }

    @Override
    public void finish() {}

    @Override
    public void flush() throws IOException {
        csv.flush();
    }
}
