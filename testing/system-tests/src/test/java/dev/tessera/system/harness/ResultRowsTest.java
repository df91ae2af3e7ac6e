package dev.tessera.system.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultRowsTest {
    @Test
    void onlyDoublesAreComparedLoosely() {
        ResultRows actual = rows(List.of(new BigDecimal("0.3"), "b", 2), List.of(new BigDecimal("0.3"), "a", 1));
        actual.assertMatches(rows(List.of(0.1 + 0.2, "a", 1L), List.of(0.3, "b", new BigDecimal("2.00"))), false, "");

        for (ResultRows other : List.of(
                rows(List.of(0.3, "a", 1)),
                rows(List.of(0.3, "a", 1), List.of(0.31, "b", 2)),
                rows(List.of(0.3, "a", "1"), List.of(0.3, "b", "2")),
                rows(List.of(0.3, "a", 1), List.of(0.3, "b", new BigDecimal("2.000000000001"))))) {
            assertThatThrownBy(() -> actual.assertMatches(other, false, "")).isInstanceOf(AssertionError.class);
        }
        assertThatThrownBy(() -> actual.assertMatches(rows(List.of(0.3, "a", 1), List.of(0.3, "b", 2)), true, ""))
                .isInstanceOf(AssertionError.class);
    }

    private static ResultRows rows(List<?>... rows) {
        return new ResultRows(Stream.of(rows).map(List::<Object>copyOf).toList());
    }
}
