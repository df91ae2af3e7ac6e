package dev.tessera.coordinator.project;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Database;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What each project has used, by UTC day. It is added up in memory, and reaches the catalog with each {@link #flush}. */
public final class UsageLog {
    private final Database database;
    private final Clock clock;
    private final Map<String, Usage> unsaved = new ConcurrentHashMap<>();

    /** {@code refused} counts the queries past the project's limit, which {@code queries} leaves out. */
    public record Usage(
            long queries,
            long refused,
            long queryMicros,
            long rowsScanned,
            long jobs,
            long jobMillis,
            long sourceBytes) {
        Usage plus(Usage other) {
            return new Usage(
                    queries + other.queries,
                    refused + other.refused,
                    queryMicros + other.queryMicros,
                    rowsScanned + other.rowsScanned,
                    jobs + other.jobs,
                    jobMillis + other.jobMillis,
                    sourceBytes + other.sourceBytes);
        }
    }

    public UsageLog(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    void add(String project, Usage usage) {
        unsaved.merge(project, usage, Usage::plus);
    }

    /** The sum over today and the days before, so many in all. */
    public Usage total(String project, int days) {
        flush();
        return database.read(handle -> handle.select(
                        "SELECT SUM(queries), SUM(refused), SUM(query_micros), SUM(rows_scanned), SUM(jobs), SUM(job_millis), SUM(source_bytes) FROM project_usage WHERE project = ? AND day > ?",
                        project,
                        today().minusDays(days).toString())
                .map((row, context) -> new Usage(
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getLong(7)))
                .one());
    }

    public synchronized void flush() {
        for (String project : List.copyOf(unsaved.keySet())) {
            Usage usage = requireNonNull(unsaved.remove(project));
            try {
                save(project, usage);
            } catch (TesseraException e) {
                add(project, usage);
                throw e;
            }
        }
    }

    private void save(String project, Usage usage) {
        database.write(handle -> handle.execute(
                """
                INSERT INTO project_usage AS old (project, day, queries, refused, query_micros, rows_scanned, jobs, job_millis, source_bytes)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (project, day) DO UPDATE SET
                    queries = old.queries + excluded.queries,
                    refused = old.refused + excluded.refused,
                    query_micros = old.query_micros + excluded.query_micros,
                    rows_scanned = old.rows_scanned + excluded.rows_scanned,
                    jobs = old.jobs + excluded.jobs,
                    job_millis = old.job_millis + excluded.job_millis,
                    source_bytes = old.source_bytes + excluded.source_bytes""",
                project,
                today().toString(),
                usage.queries(),
                usage.refused(),
                usage.queryMicros(),
                usage.rowsScanned(),
                usage.jobs(),
                usage.jobMillis(),
                usage.sourceBytes()));
    }

    private LocalDate today() {
        return LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
    }
}
