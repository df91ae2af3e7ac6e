package dev.tessera.coordinator.holdings;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.model.TimeRange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How many rows of a period a cube's {@code where} is known to keep; 0 does not mean that the period has none. */
public record PeriodRows(
        @JsonProperty("period") TimeRange period,
        @JsonProperty("rows") long rows) {
    static List<PeriodRows> listOf(Map<TimeRange, Long> rows) {
        return new TreeMap<>(rows)
                .entrySet().stream()
                        .map(entry -> new PeriodRows(entry.getKey(), entry.getValue()))
                        .toList();
    }
}
