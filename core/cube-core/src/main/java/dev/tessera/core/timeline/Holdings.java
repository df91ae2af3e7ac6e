package dev.tessera.core.timeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import java.util.List;

/**
 * The times for which a cube's batch source has rows, as of its last listing. All lists are coalesced, and of whole periods.
 *
 * @param held those that a partition is for, or that rows have been seen in
 * @param possible those that files which nobody has read yet may also have rows of
 * @param fuller unbuilt periods of which the source has more rows than the cube's stream has seen
 * @param changed built periods whose files are no longer those that their build read
 */
public record Holdings(
        List<TimeRange> held,
        List<TimeRange> possible,
        List<TimeRange> fuller,
        List<Changed> changed,
        Instant listedAt) {
    /** Of a source that has not been listed. It rules nothing out, so it is never out of date. */
    public static final Holdings UNKNOWN =
            new Holdings(List.of(), List.of(TimeRange.ALL), List.of(), List.of(), Instant.MAX);

    /** Of a table without a batch source. */
    public static final Holdings NONE = new Holdings(List.of(), List.of(), List.of(), List.of(), Instant.MAX);

    /** {@code builtAt} is when the build listed its files. */
    public record Changed(
            @JsonProperty("period") TimeRange period,
            @JsonProperty("built_at") Instant builtAt) {}

    /** Every row that the source had by then is either stored for these built times, or of a time that is listed here. */
    public Instant asOf(List<TimeRange> built) {
        Instant earliest = listedAt;
        for (Changed change : changed) {
            if (change.builtAt().isBefore(earliest) && built.stream().anyMatch(change.period()::overlaps)) {
                earliest = change.builtAt();
            }
        }
        return earliest;
    }
}
