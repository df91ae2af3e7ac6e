package dev.tessera.core.timeline;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.TimeRange;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Immutable data of a cube, as the catalog lists it.
 *
 * @param delta whether this is a commit of a stream that is yet to be sealed; it has only the base cuboid
 * @param written the periods that the parts hold rows of, coalesced; more than the portions once some are dropped
 * @param portions in time order, at most one for each period
 * @param parts the files; several of one role share the rows between them, and a segment without rows has none
 * @param lookups the store keys of the lookup snapshots that its rows were joined to
 */
public record Segment(
        @JsonProperty("id") String id,
        @JsonProperty("delta") boolean delta,
        @JsonProperty("written") List<TimeRange> written,
        @JsonProperty("portions") List<Portion> portions,
        @JsonProperty("parts") List<PartRef> parts,
        @JsonProperty("lookups") Set<String> lookups) {
    public Segment {
        checkArgument(!portions.isEmpty(), "a segment holds at least one period");
        portions =
                portions.stream().sorted(Comparator.comparing(Portion::period)).toList();
    }

    public static Segment create(boolean delta, List<Portion> portions, List<PartRef> parts, Set<String> lookups) {
        List<TimeRange> written =
                TimeRange.coalesce(portions.stream().map(Portion::period).toList());
        return new Segment(UUID.randomUUID().toString(), delta, written, portions, parts, lookups);
    }

    public Segment withPortions(List<Portion> newPortions) {
        return new Segment(id, delta, written, newPortions, parts, lookups);
    }

    public List<PartRef> parts(Layout.Role role) {
        return parts.stream().filter(part -> part.role() == role).toList();
    }

    /** Whether each source row is known to be a stored row of its own, with a count of 1. Deltas are folded as they are read. */
    public boolean storesEachRow(Layout.Role role) {
        Slice all = Slice.of(this);
        return !delta
                && all.whole()
                && all.rows() == parts(role).stream().mapToLong(PartRef::rows).sum();
    }

    public long bytes() {
        return parts.stream().mapToLong(PartRef::bytes).sum();
    }
}
