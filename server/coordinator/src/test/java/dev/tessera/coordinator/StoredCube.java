package dev.tessera.coordinator;

import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.coordinator.usage.UsageTable;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.cubing.SegmentBuilder;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.sql.cubefile.CubeFile;
import dev.tessera.store.Json;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.part.PartStore;
import dev.tessera.store.part.PartUploader;
import dev.tessera.testing.MovableClock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** The cube {@code c}, by day, item and customer, in a real catalog and store. */
public final class StoredCube implements AutoCloseable {
    public final MovableClock clock = new MovableClock(CubeStates.NOW);
    public final Json json = new Json();
    public final Database database;
    public final Catalog catalog;
    public final Stores stores;
    public final PartStore parts;
    public final UsageTable usage;
    public final String id;

    public StoredCube(Path folder, String moreKeys) {
        database = Database.sqlite(folder.resolve("catalog.db"));
        catalog = new Catalog(database, json, clock);
        stores = StoreSettings.in(folder).open("test");
        parts = new PartStore(catalog, stores);
        usage = new UsageTable(database, json, clock);
        String file = """
                name: c
                tables: {t: {columns: {sold: date, item: bigint, customer: bigint}, batch: {files: t.csv}}}
                time: {column: sold, segment: day}
                dimensions: [item, customer]
                """;
        id = catalog.create(CubeFile.read(file + moreKeys, "cube.yaml", folder, source -> List.of()))
                .id();
    }

    public CubeState state() {
        return catalog.byId(id);
    }

    /** Publishes a day of March with only its base cuboid, in which each customer bought one of ten items. */
    public PartRef build(int day, int customers) {
        TimeRange period = CubeStates.day(day);
        SegmentBuilder builder = new SegmentBuilder(state().model().aggregates());
        builder.add(new ColumnBatch(
                List.of(
                        LongVector.filled(DataType.DATE, period.from() / Values.MICROS_PER_DAY, customers),
                        LongVector.of(
                                DataType.BIGINT,
                                LongStream.range(0, customers)
                                        .map(customer -> customer % 10)
                                        .toArray()),
                        LongVector.of(
                                DataType.BIGINT, LongStream.range(0, customers).toArray()),
                        LongVector.filled(DataType.BIGINT, 1, customers)),
                customers));
        byte[] bytes = builder.build();
        PartRef part = new PartUploader(stores, state().model()).put(Layout.Role.AGGREGATES, bytes);
        Portion portion = Portion.unpublished(period, Origin.BATCH, customers, Map.of());
        catalog.commit(Commit.replace(
                id, List.of(), List.of(Segment.create(false, List.of(portion), List.of(part), Set.of()))));
        return part;
    }

    /** Records queries that wanted one dimension, and each scanned so many rows. */
    public void query(String dimension, int queries, long rowsEach) {
        List<String> key = state().model().aggregates().dimensions().stream()
                .filter(stored -> stored.name().equals(dimension))
                .map(Dimension::fingerprint)
                .toList();
        CubeUsage.Tally wanted = new CubeUsage.Tally(key, queries, (double) queries * rowsEach);
        usage.add(
                id,
                new CubeUsage(
                        clock.instant(), clock.instant(), queries, queries, List.of(wanted), List.of(), List.of()));
    }

    @Override
    public void close() {
        stores.close();
        database.close();
    }
}
