package dev.tessera.ingest.csv;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.TextColumns;
import dev.tessera.ingest.format.FormatReader;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.row.RejectReason;
import dev.tessera.ingest.row.RowRejects;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.ingest.text.TextFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV file. Empty cells are NULL, and rows of nothing else are skipped. */
final class CsvRows implements FormatReader {
    private static final int BATCH_CHARS = 2 << 20;
    private static final Pattern GROUPED_BY_DOT = Pattern.compile(" *-?[1-9]\\d{0,2}\\.\\d{3} *");

    private final TextFile file;
    private final CsvRecords records;
    private final TextColumns columns;
    private final int[] cellOfColumn;
    private final List<SourceColumn> byPosition;
    private final int width;
    private final int batchRows;
    private final boolean[] dotsMayGroup;
    private final long lastHeaderLine;
    private final long[] lines = new long[BATCH_ROWS];
    private final int[] starts = new int[BATCH_ROWS];
    private final int[] ends = new int[BATCH_ROWS];
    private int mostCells;

    CsvRows(TextFile file, CsvLayout layout, Projection projection) throws IOException {
        this.file = file;
        this.columns = new TextColumns(projection);
        this.cellOfColumn = layout.cellsOf(projection, file.slice());
        this.byPosition = layout.header().isEmpty() ? projection.columns() : List.of();
        this.width = layout.width();
        this.batchRows = FormatReader.batchRows(cellOfColumn.length);
        this.lastHeaderLine = file.slice().start() == 0 ? layout.lastHeaderLine() : 0;
        this.records = new CsvRecords(file, layout.delimiter(), layout.padded());
        this.dotsMayGroup = new boolean[cellOfColumn.length];
        for (int column = 0; column < dotsMayGroup.length; column++) {
            dotsMayGroup[column] = layout.delimiter().equals(";")
                    && projection.columns().get(column).mapping().format() == null;
        }
    }

    @Override
    public @Nullable ColumnBatch next(RowRejects failures) throws IOException {
        records.clear();
        try {
            while (columns.size() < batchRows && records.piled() < BATCH_CHARS && records.next()) {
                if (records.line() > lastHeaderLine && !records.blank(0, records.cells())) {
                    addRow(failures);
                }
            }
        } catch (CsvRecords.Malformed e) {
            throw file.slice().invalid("row " + (file.linesBefore() + records.line()) + ": " + e.getMessage());
        }
        return records.piled() == 0 ? null : columns.take();
    }

    @Override
    public long rowNumber(int row) throws IOException {
        return file.linesBefore() + lines[row];
    }

    @Override
    public Optional<String> text(int row) {
        return Optional.of(Reject.excerpt(new String(records.chars(), starts[row], ends[row] - starts[row])));
    }

    @Override
    public Map<String, Boolean> fieldsSeen() {
        return byPosition.stream()
                .filter(column -> mostCells > 0)
                .collect(Collectors.toMap(
                        SourceColumn::field, column -> column.mapping().position() <= mostCells));
    }

    @Override
    public void close() throws IOException {
        records.close();
    }

    private void addRow(RowRejects failures) {
        int row = columns.size();
        lines[row] = records.line();
        mostCells = Math.max(mostCells, records.cells());
        starts[row] = records.start(0);
        ends[row] = records.piled() - 1;
        for (int column = 0; column < cellOfColumn.length; column++) {
            int cell = cellOfColumn[column];
            if (cell >= 0 && cell < records.cells() && !isNull(column, cell)) {
                columns.set(column, records.chars(), records.start(cell), records.length(cell));
                if (dotsMayGroup[column] && isAmbiguous(columns.type(column), cell)) {
                    columns.fail(
                            column,
                            new BadValue(
                                    "its dot may mark thousands; give its `format`, decimal_comma or decimal_point"),
                            records.cell(cell));
                }
            }
        }
        if (!records.blank(width, records.cells())) {
            columns.abandon("the row has " + records.cells() + " cells where " + width
                    + " are expected; a cell that holds the delimiter needs quotes");
        }
        RejectReason reason = columns.endRow();
        if (reason != null) {
            failures.reject(row, reason);
        }
    }

    /** Where spreadsheets save with semicolons, 3.000 is three thousand; and the column has no use for three places. */
    private boolean isAmbiguous(DataType type, int cell) {
        return (type.integral() || (type.kind() == DataType.Kind.DECIMAL && type.scale() < 3))
                && GROUPED_BY_DOT.matcher(records.cell(cell)).matches();
    }

    private boolean isNull(int column, int cell) {
        return columns.type(column).kind() == DataType.Kind.STRING
                ? records.length(cell) == 0
                : records.blank(cell, cell + 1);
    }
}
