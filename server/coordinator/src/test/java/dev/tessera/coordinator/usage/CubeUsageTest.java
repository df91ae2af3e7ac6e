package dev.tessera.coordinator.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CubeUsageTest {
    private static final Instant MONDAY = Instant.parse("2024-03-04T00:00:00Z");

    @Test
    void oldHabitsGiveWayToNewOnes() {
        CubeUsage sum = usage(MONDAY, "old", 100).plus(usage(MONDAY.plus(Duration.ofDays(14)), "new", 30));

        assertThat(sum.wanted()).containsExactly(tally("new", 30), tally("old", 25));
        assertThat(sum.lastQuery()).isEqualTo(MONDAY.plus(Duration.ofDays(14)));
        assertThat(sum.at(MONDAY.plus(Duration.ofDays(365))).wanted()).isEmpty();
    }

    @Test
    void serversMayAddInAnyOrder() {
        CubeUsage earlier = usage(MONDAY, "item", 8);
        CubeUsage later = usage(MONDAY.plus(Duration.ofDays(7)), "item", 1);

        assertThat(later.plus(earlier)).isEqualTo(earlier.plus(later));
        assertThat(later.plus(earlier).wanted()).containsExactly(tally("item", 5));
    }

    @Test
    void onlyTheMostFrequentKeysAreKept() {
        CubeUsage sum = IntStream.range(0, 2 * CubeUsage.MAX_KEYS)
                .mapToObj(key -> usage(MONDAY, "key" + key, 1))
                .reduce(CubeUsage.NONE, CubeUsage::plus)
                .plus(usage(MONDAY, "frequent", 2));

        assertThat(sum.wanted()).hasSize(CubeUsage.MAX_KEYS).startsWith(tally("frequent", 2));
    }

    private static CubeUsage usage(Instant at, String key, double queries) {
        return new CubeUsage(at, at, queries, queries, List.of(tally(key, queries)), List.of(), List.of());
    }

    private static CubeUsage.Tally tally(String key, double queries) {
        return new CubeUsage.Tally(List.of(key), queries, 10 * queries);
    }
}
