package dev.tessera.coordinator.tuning;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What tuning a cube would change, and what its refused queries lacked. Figures for afterwards are estimates. Counts of
 * queries fade by half in a week.
 *
 * @param automatic whether the server tunes this cube by itself
 * @param rowsPerQuery what the average query reads over the cube's whole range, before any block is skipped
 * @param bytes of the segments that tuning may write again
 * @param add the greatest saving first
 * @param drop the largest first
 */
public record Advice(
        String cube,
        boolean automatic,
        @Nullable Instant tunedAt,
        long queries,
        Change rowsPerQuery,
        Change bytes,
        List<Addition> add,
        List<Removal> drop,
        List<Missing> missing,
        List<String> notes) {
    public record Change(long now, long after) {}

    /** {@code rowsSavedPerQuery} is averaged over all of the cube's queries. */
    public record Addition(List<String> dimensions, long rows, long bytes, double queryShare, long rowsSavedPerQuery) {}

    public record Removal(List<String> dimensions, long rows, long bytes, long queries) {}

    /** {@code kind} is {@code dimension}, {@code measure} or {@code detail}. */
    public record Missing(String kind, String field, long queries) {}
}
