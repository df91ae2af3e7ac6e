package dev.tessera.coordinator.usage;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a cube has been queried, on all servers together. Counts fade by half in a week, so that old habits give way to new
 * ones, and only the most frequent keys are kept.
 *
 * @param asOf when the counts were as they are here
 * @param scans of the cube's aggregates or detail
 * @param latestScans the same, but fading within minutes
 * @param wanted by the sorted fingerprints of the dimensions that scans grouped or filtered by
 * @param cuboids by the sorted fingerprints of the cuboids that they read
 * @param missing by the kind and the text of a field that refused queries needed
 */
public record CubeUsage(
        @JsonProperty("as_of") Instant asOf,
        @JsonProperty("last_query") @Nullable Instant lastQuery,
        @JsonProperty("scans") double scans,
        @JsonProperty("latest_scans") double latestScans,
        @JsonProperty("wanted") List<Tally> wanted,
        @JsonProperty("cuboids") List<Tally> cuboids,
        @JsonProperty("missing") List<Tally> missing) {
    public static final int MAX_KEYS = 500;
    public static final CubeUsage NONE = new CubeUsage(Instant.EPOCH, null, 0, 0, List.of(), List.of(), List.of());

    private static final Duration HALF_LIFE = Duration.ofDays(7);
    private static final Duration LATEST_HALF_LIFE = Duration.ofMinutes(2);
    private static final double FORGOTTEN = 0.05;

    /** {@code rows} are those scanned by all the queries together. */
    public record Tally(
            @JsonProperty("key") List<String> key,
            @JsonProperty("queries") double queries,
            @JsonProperty("rows") double rows) {
        Tally plus(Tally other) {
            return new Tally(key, queries + other.queries, rows + other.rows);
        }
    }

    /** Both together, faded to the later one's time. Tallies come the most frequent first. */
    public CubeUsage plus(CubeUsage other) {
        Instant now = Comparators.max(asOf, other.asOf);
        CubeUsage one = at(now);
        CubeUsage two = other.at(now);
        return new CubeUsage(
                now,
                Stream.of(lastQuery, other.lastQuery)
                        .filter(Objects::nonNull)
                        .max(Comparator.naturalOrder())
                        .orElse(null),
                one.scans + two.scans,
                one.latestScans + two.latestScans,
                sum(one.wanted, two.wanted),
                sum(one.cuboids, two.cuboids),
                sum(one.missing, two.missing));
    }

    public CubeUsage at(Instant now) {
        double left = left(now, HALF_LIFE);
        return new CubeUsage(
                Comparators.max(asOf, now),
                lastQuery,
                scans * left,
                latestScans * left(now, LATEST_HALF_LIFE),
                fade(wanted, left),
                fade(cuboids, left),
                fade(missing, left));
    }

    /** Times that were stored while the clock was ahead become now, or nothing would fade until then. */
    CubeUsage notAfter(Instant now) {
        return new CubeUsage(
                Comparators.min(asOf, now),
                lastQuery == null ? null : Comparators.min(lastQuery, now),
                scans,
                latestScans,
                wanted,
                cuboids,
                missing);
    }

    /** Over the last few minutes. */
    public double scansPerMinute() {
        return latestScans * Math.log(2) / LATEST_HALF_LIFE.toMinutes();
    }

    private double left(Instant now, Duration halfLife) {
        return Math.pow(0.5, (double) Math.max(0, Duration.between(asOf, now).toMillis()) / halfLife.toMillis());
    }

    private static List<Tally> fade(List<Tally> tallies, double left) {
        return tallies.stream()
                .map(tally -> new Tally(tally.key(), tally.queries() * left, tally.rows() * left))
                .filter(tally -> tally.queries() > FORGOTTEN)
                .toList();
    }

    private static List<Tally> sum(List<Tally> some, List<Tally> more) {
        return Stream.concat(some.stream(), more.stream())
                .collect(Collectors.toMap(Tally::key, tally -> tally, Tally::plus, LinkedHashMap::new))
                .values()
                .stream()
                .sorted(Comparator.comparingDouble(Tally::queries).reversed())
                .limit(MAX_KEYS)
                .toList();
    }
}
