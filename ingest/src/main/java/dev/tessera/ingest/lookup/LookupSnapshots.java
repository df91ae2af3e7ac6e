package dev.tessera.ingest.lookup;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.cubing.SegmentBuilder;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dataset;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.segment.Blob;
import dev.tessera.core.segment.Part;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.split.Split;
import dev.tessera.ingest.split.SplitReader;
import dev.tessera.ingest.split.Splits;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Takes snapshots of lookup tables. */
public final class LookupSnapshots {
    private LookupSnapshots() {}

    /**
     * The table's rows as a part laid out by {@link Layout#ofLookup}. The same rows give the same bytes, in whatever files
     * and order they come. A row that cannot be read is an error, as is a key that repeats. It adds to
     * {@code fieldsSeen} what the readers of the splits tell.
     */
    public static byte[] read(
            CubeModel model,
            Table table,
            ZoneId zone,
            List<Split> splits,
            Splits opener,
            Map<String, Boolean> fieldsSeen) {
        Dataset dataset = requireNonNull(table.batch()).dataset();
        boolean declared = dataset.hasDeclaredSchema();
        boolean inner = joins(model, table).stream().anyMatch(Join::inner);
        if (splits.isEmpty() && !table.allowEmpty() && (!declared || inner)) {
            // Likely a failed export or an overwrite, which would silently turn every join into a miss.
            throw new TesseraException(
                    ErrorCode.INVALID_DATA,
                    "Lookup table " + table.name() + (declared ? "" : ": " + dataset.description()) + " is empty");
        }
        SegmentBuilder builder = new SegmentBuilder(Layout.ofLookup(table));
        Projection projection = Projection.ofTable(table, zone);
        Consumer<Reject> fail = reject -> {
            throw new TesseraException(ErrorCode.INVALID_DATA, "Lookup table " + table.name() + ": " + reject);
        };
        for (Split split : splits) {
            try (SplitReader reader = opener.open(split, projection, TimeRange.ALL, fail)) {
                for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
                    List<Vector> columns = new ArrayList<>(batch.columns());
                    columns.add(LongVector.filled(DataType.BIGINT, 1, batch.size()));
                    builder.add(new ColumnBatch(columns, batch.size()));
                }
                reader.fieldsSeen().forEach((field, seen) -> fieldsSeen.merge(field, seen, Boolean::logicalOr));
            }
        }
        byte[] bytes = builder.build();
        Part snapshot = new Part(table.name(), Blob.of(bytes));
        joins(model, table).forEach(join -> requireUniqueKey(snapshot, table, join));
        return bytes;
    }

    /** Which of an earlier snapshot's keys a later one lacks, numbered in the earlier one's order. */
    public static BitSet missingKeys(CubeModel model, Table table, Part earlier, Part later) {
        BitSet missing = new BitSet();
        int number = 0;
        for (Join join : joins(model, table)) {
            Grouper keys = new Grouper(KeyedRows.keyTypes(join));
            int present = 0;
            for (KeyedRows block : KeyedRows.scan(later, table, join)) {
                keys.assign(block.keys());
                present += block.keys().size();
            }
            for (KeyedRows block : KeyedRows.scan(earlier, table, join)) {
                int[] groups = keys.assign(block.keys());
                for (int row = 0; row < block.keys().size(); row++) {
                    missing.set(number++, groups[row] >= present);
                }
            }
        }
        return missing;
    }

    public static boolean isEmpty(Part snapshot) {
        return !snapshot.scan(List.of(), new int[0], new int[] {0}).iterator().hasNext();
    }

    private static List<Join> joins(CubeModel model, Table table) {
        return model.joins().stream()
                .filter(join -> join.table().equalsIgnoreCase(table.name()))
                .toList();
    }

    private static void requireUniqueKey(Part snapshot, Table table, Join join) {
        Grouper seen = new Grouper(KeyedRows.keyTypes(join));
        int rows = 0;
        for (KeyedRows block : KeyedRows.scan(snapshot, table, join)) {
            int[] groups = seen.assign(block.keys());
            long[] counts = ((LongVector) block.columns().column(table.columns().size())).values();
            for (int row = 0; row < block.keys().size(); row++) {
                if (groups[row] != rows++ || counts[row] > 1) {
                    throw duplicate(table, join, block.keys(), row);
                }
            }
        }
    }

    private static TesseraException duplicate(Table table, Join join, ColumnBatch keys, int row) {
        String key = IntStream.range(0, keys.columns().size())
                .mapToObj(part ->
                        join.primaryKey().get(part).columns().iterator().next().name() + " = '"
                                + Values.text(requireNonNull(keys.column(part).value(row))) + "'")
                .collect(Collectors.joining(" and "));
        return new TesseraException(
                ErrorCode.INVALID_DATA,
                "Lookup table " + table.name() + " has more than one row with " + key + "; a join key must be unique");
    }
}
