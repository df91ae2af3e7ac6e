package dev.tessera.coordinator.build;

import dev.tessera.batch.SourceTally.Stray;
import dev.tessera.core.model.TimeRange;
import dev.tessera.store.catalog.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/**
 * Remembers where builds have met rows outside their own partitions. If dt=03-05 holds 50 rows of March 1, every later
 * build of March 1 reads dt=03-05 too, and the rows are <i>unbuilt</i> until one has been published.
 */
public final class StrayRows {
    private final Database database;

    private record Place(TimeRange period, TimeRange partition) {
        static Place of(Stray stray) {
            return new Place(stray.period(), stray.partition());
        }
    }

    StrayRows(Database database) {
        this.database = database;
    }

    /** Those that are still there. */
    public List<Stray> of(String cubeId) {
        return database.read(handle -> select(handle, cubeId, "row_count > 0"));
    }

    /** Those that have come, changed in number or gone since their period's last build. */
    public List<Stray> unbuilt(String cubeId) {
        return database.read(handle -> select(handle, cubeId, "NOT built"));
    }

    /**
     * Takes in what a build has met. It has counted all rows of the periods that it wanted, and all in their partitions.
     * Elsewhere it may have skipped row groups, so its counts there can only raise what is known.
     */
    void record(String cubeId, List<Stray> met, List<TimeRange> wanted, Set<TimeRange> partitionsRead) {
        Map<Place, Stray> found = new HashMap<>();
        met.forEach(stray ->
                found.merge(Place.of(stray), stray, (one, other) -> withRows(one, one.rows() + other.rows())));
        database.write(handle -> {
            for (Stray known : select(handle, cubeId, "row_count > 0")) {
                long rows =
                        found.getOrDefault(Place.of(known), withRows(known, 0)).rows();
                boolean counted = wanted.stream().anyMatch(known.period()::overlaps)
                        || (partitionsRead.contains(known.partition())
                                && wanted.stream().anyMatch(known.partition()::overlaps));
                if (rows == known.rows() || (rows < known.rows() && !counted)) {
                    found.remove(Place.of(known));
                } else {
                    found.putIfAbsent(Place.of(known), withRows(known, 0));
                }
            }
            found.values().forEach(stray -> save(handle, cubeId, stray));
        });
    }

    void markBuilt(Handle transaction, String cubeId, Collection<TimeRange> ranges) {
        for (TimeRange range : TimeRange.coalesce(ranges)) {
            String within = " cube_id = ? AND period_from >= ? AND period_from < ?";
            transaction.execute(
                    "DELETE FROM stray_rows WHERE row_count = 0 AND" + within, cubeId, range.from(), range.to());
            transaction.execute(
                    "UPDATE stray_rows SET built = TRUE WHERE NOT built AND" + within,
                    cubeId,
                    range.from(),
                    range.to());
        }
    }

    private static Stray withRows(Stray stray, long rows) {
        return new Stray(stray.period(), stray.partition(), stray.inSlack(), rows);
    }

    private static void save(Handle handle, String cubeId, Stray stray) {
        handle.execute(
                "INSERT INTO stray_rows (cube_id, period_from, period_to, partition_from, partition_to, in_slack, row_count, built) VALUES (?, ?, ?, ?, ?, ?, ?, FALSE) ON CONFLICT (cube_id, period_from, partition_from, partition_to) DO UPDATE SET in_slack = excluded.in_slack, row_count = excluded.row_count, built = FALSE",
                cubeId,
                stray.period().from(),
                stray.period().to(),
                stray.partition().from(),
                stray.partition().to(),
                stray.inSlack(),
                stray.rows());
    }

    private static List<Stray> select(Handle handle, String cubeId, String condition) {
        return handle.select(
                        "SELECT period_from, period_to, partition_from, partition_to, in_slack, row_count FROM stray_rows WHERE cube_id = ? AND "
                                + condition + " ORDER BY period_from, partition_from",
                        cubeId)
                .map((row, context) -> new Stray(
                        new TimeRange(row.getLong(1), row.getLong(2)),
                        new TimeRange(row.getLong(3), row.getLong(4)),
                        row.getBoolean(5),
                        row.getLong(6)))
                .list();
    }
}
