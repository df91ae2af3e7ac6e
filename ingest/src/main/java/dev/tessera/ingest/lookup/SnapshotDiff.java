package dev.tessera.ingest.lookup;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.group.Grouper;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Table;
import dev.tessera.core.segment.Part;
import dev.tessera.core.timeline.SnapshotChange;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares two snapshots of a lookup table row by row, as a cube's joins see them. */
public final class SnapshotDiff {
    private final Table table;
    private final Part earlier;
    private final Part later;
    private final Set<String> changed = new TreeSet<>();
    private boolean gained;
    private boolean lost;

    private SnapshotDiff(Table table, Part earlier, Part later) {
        this.table = table;
        this.earlier = earlier;
        this.later = later;
    }

    /** The later one is of the table as it is given. A column that the earlier one lacks counts as changed. */
    public static SnapshotChange of(CubeModel model, Table table, String earlierKey, Part earlier, Part later) {
        SnapshotDiff diff = new SnapshotDiff(table, earlier, later);
        model.joins().stream()
                .filter(join -> join.table().equalsIgnoreCase(table.name()))
                .forEach(diff::compare);
        return new SnapshotChange(earlierKey, diff.gained, diff.lost, List.copyOf(diff.changed));
    }

    /** One column at a time, so that memory holds the values of only one. */
    private void compare(Join join) {
        List<Table.TableColumn> keyColumns = table.columns().stream()
                .filter(column -> join.primaryKey().stream()
                        .anyMatch(key ->
                                key.columns().contains(Expr.Column.of(join.alias(), column.name(), column.type()))))
                .toList();
        if (!inEarlier(keyColumns)) {
            gained = true;
            lost = true;
            return;
        }
        // Keys are unique, so the later snapshot's are numbered as its rows are.
        Grouper keys = new Grouper(KeyedRows.keyTypes(join));
        KeyedRows.scan(later, with(keyColumns), join).forEach(block -> keys.assign(block.keys()));
        long shared = 0;
        for (KeyedRows block : KeyedRows.scan(earlier, with(keyColumns), join)) {
            long found = Arrays.stream(keys.find(block.keys()), 0, block.keys().size())
                    .filter(row -> row >= 0)
                    .count();
            lost |= found < block.keys().size();
            shared += found;
        }
        gained |= shared < keys.groupCount();
        for (Table.TableColumn column : table.columns()) {
            List<Table.TableColumn> read = Stream.concat(Stream.of(column), keyColumns.stream())
                    .distinct()
                    .toList();
            if (!inEarlier(read) || firstColumnDiffers(with(read), join, keys)) {
                changed.add(column.name().toLowerCase(Locale.ROOT));
            }
        }
    }

    private boolean firstColumnDiffers(Table read, Join join, Grouper keys) {
        Grouper values = new Grouper(List.of(read.columns().get(0).type()));
        int[] valueOfRow = new int[keys.groupCount()];
        int next = 0;
        for (KeyedRows block : KeyedRows.scan(later, read, join)) {
            System.arraycopy(
                    values.assign(firstColumn(block)),
                    0,
                    valueOfRow,
                    next,
                    block.keys().size());
            next += block.keys().size();
        }
        for (KeyedRows block : KeyedRows.scan(earlier, read, join)) {
            int[] rows = keys.find(block.keys());
            int[] before = values.find(firstColumn(block));
            for (int row = 0; row < block.keys().size(); row++) {
                if (rows[row] >= 0 && valueOfRow[rows[row]] != before[row]) {
                    return true;
                }
            }
        }
        return false;
    }

    private static ColumnBatch firstColumn(KeyedRows block) {
        return new ColumnBatch(List.of(block.columns().column(0)), block.keys().size());
    }

    private boolean inEarlier(List<Table.TableColumn> columns) {
        return Layout.ofLookup(with(columns)).dimensions().stream()
                .allMatch(column -> earlier.schema().dimensionIndex(column.fingerprint()) >= 0);
    }

    private Table with(List<Table.TableColumn> columns) {
        return new Table(table.name(), columns, table.stream(), table.batch(), table.refresh());
    }
}
