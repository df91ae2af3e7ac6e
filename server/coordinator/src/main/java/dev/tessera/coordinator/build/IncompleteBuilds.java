package dev.tessera.coordinator.build;

import dev.tessera.core.model.TimeRange;
import dev.tessera.store.catalog.Database;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;

/**
 * The times that builds have left unfinished, or built without some rows. A build enters its ranges before it starts and
 * takes them out as it publishes, so whatever ends it, the rest stays until a later build covers it.
 */
public final class IncompleteBuilds {
    private final Database database;

    /** {@code skippedRows} counts for all ranges of the job together, and is 0 for a range that is unfinished. */
    public record Entry(String jobId, TimeRange range, long skippedRows) {
        public boolean unfinished() {
            return skippedRows == 0;
        }
    }

    IncompleteBuilds(Database database) {
        this.database = database;
    }

    /** In time order. */
    public List<Entry> of(String cubeId) {
        return database.read(handle -> select(handle, cubeId));
    }

    /** Says which of some times a job has yet to build. */
    void setUnfinished(String cubeId, String jobId, List<TimeRange> times, List<TimeRange> unfinished) {
        database.write(handle -> {
            remove(handle, cubeId, times, entry -> entry.jobId().equals(jobId) && entry.unfinished());
            unfinished.forEach(range -> insert(handle, cubeId, new Entry(jobId, range, 0)));
        });
    }

    /** Says in which of the times that a job has read it skips rows, in place of what its earlier attempts did. */
    void setSkipped(String cubeId, String jobId, List<TimeRange> read, List<TimeRange> skippedIn, long rows) {
        database.write(handle -> {
            remove(handle, cubeId, read, entry -> entry.jobId().equals(jobId) && !entry.unfinished());
            skippedIn.forEach(range -> insert(handle, cubeId, new Entry(jobId, range, rows)));
        });
    }

    /** Once a job has built some times, only the rows that it skipped itself are still to be told of. */
    void markBuilt(Handle transaction, String cubeId, String jobId, Collection<TimeRange> built) {
        remove(
                transaction,
                cubeId,
                built,
                entry -> entry.unfinished() || !entry.jobId().equals(jobId));
    }

    private static void remove(Handle handle, String cubeId, Collection<TimeRange> times, Predicate<Entry> which) {
        for (Entry entry : select(handle, cubeId)) {
            if (which.test(entry) && times.stream().anyMatch(entry.range()::overlaps)) {
                handle.execute(
                        "DELETE FROM incomplete_build WHERE cube_id = ? AND job_id = ? AND range_from = ? AND skipped_rows = ?",
                        cubeId,
                        entry.jobId(),
                        entry.range().from(),
                        entry.skippedRows());
                TimeRange.subtract(List.of(entry.range()), times)
                        .forEach(rest -> insert(handle, cubeId, new Entry(entry.jobId(), rest, entry.skippedRows())));
            }
        }
    }

    private static void insert(Handle handle, String cubeId, Entry entry) {
        handle.execute(
                "INSERT INTO incomplete_build (cube_id, job_id, range_from, range_to, skipped_rows) VALUES (?, ?, ?, ?, ?)",
                cubeId,
                entry.jobId(),
                entry.range().from(),
                entry.range().to(),
                entry.skippedRows());
    }

    private static List<Entry> select(Handle handle, String cubeId) {
        return handle.select(
                        "SELECT job_id, range_from, range_to, skipped_rows FROM incomplete_build WHERE cube_id = ? ORDER BY range_from",
                        cubeId)
                .map((row, context) ->
                        new Entry(row.getString(1), new TimeRange(row.getLong(2), row.getLong(3)), row.getLong(4)))
                .list();
    }
}
