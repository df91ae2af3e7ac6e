package dev.tessera.ingest.lookup;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Join;
import dev.tessera.core.model.Table;
import dev.tessera.core.segment.Part;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.ingest.row.UsedColumns;
import dev.tessera.store.blob.BlobStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The snapshots of a cube's lookup tables, opened for its joins. Safe for many threads. */
public final class Lookups implements AutoCloseable {
    /** A snapshot of more bytes is joined through RocksDB. On the heap, one takes several times its stored size. */
    public static final long MAX_BYTES_IN_MEMORY = 32 << 20;

    private final List<LookupTable> joins = new ArrayList<>();

    private Lookups() {}

    /** Takes each lookup table's snapshot by the table's name. Large ones are unpacked under the scratch folder. */
    public static Lookups open(CubeModel model, Map<String, Part> snapshots, Path scratch) {
        return open(model, snapshots, scratch, MAX_BYTES_IN_MEMORY);
    }

    /** For a stream, which waits until each lookup table has a snapshot. */
    public static Lookups ofStream(CubeModel model, Map<String, PartRef> snapshots, BlobStore store) {
        Map<String, Part> parts = new HashMap<>();
        for (Table table : model.lookups()) {
            PartRef snapshot = snapshots.get(table.name());
            if (snapshot == null) {
                throw new TesseraException(
                        ErrorCode.UNAVAILABLE, "Waiting for lookup table " + table.name() + " to be read");
            }
            parts.put(table.name(), new Part(snapshot.key(), store.openCached(snapshot.key(), snapshot.bytes())));
        }
        return open(model, parts, Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Keeps all on the heap, whatever their size. */
    public static Lookups inMemory(CubeModel model, Map<String, Part> snapshots) {
        return open(model, snapshots, null, Long.MAX_VALUE);
    }

    public static Lookups open(
            CubeModel model, Map<String, Part> snapshots, @Nullable Path scratch, long maxBytesInMemory) {
        Lookups lookups = new Lookups();
        UsedColumns used = new UsedColumns(model);
        try {
            for (Join join : model.joins()) {
                Table table = model.table(join.table());
                Part snapshot = requireNonNull(snapshots.get(table.name()), table.name());
                List<Table.TableColumn> columns = used.of(table, join.alias());
                int[] wanted =
                        columns.stream().mapToInt(table.columns()::indexOf).toArray();
                List<DataType> types =
                        columns.stream().map(Table.TableColumn::type).toList();
                Iterable<KeyedRows> blocks = KeyedRows.scan(snapshot, table, join);
                lookups.joins.add(
                        scratch == null || snapshot.bytes() <= maxBytesInMemory
                                ? new MemoryLookup(KeyedRows.keyTypes(join), blocks, wanted, types)
                                : RocksLookup.load(KeyedRows.keyTypes(join), blocks, wanted, types, scratch));
            }
            return lookups;
        } catch (RuntimeException e) {
            lookups.close();
            throw e;
        }
    }

    /** The table for the cube's join of that number. */
    public LookupTable join(int index) {
        return joins.get(index);
    }

    @Override
    public void close() {
        joins.forEach(LookupTable::close);
    }
}
