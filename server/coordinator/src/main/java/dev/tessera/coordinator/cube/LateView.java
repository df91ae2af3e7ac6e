package dev.tessera.coordinator.cube;

import dev.tessera.core.model.TimeRange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The late events that are held for one period, as users see them. */
public record LateView(@Nullable String from, @Nullable String to, long events) {
    public static List<LateView> of(Map<TimeRange, Long> held) {
        return held.entrySet().stream()
                .map(period -> {
                    CubeViews.RangeView range = CubeViews.RangeView.of(period.getKey());
                    return new LateView(range.from(), range.to(), period.getValue());
                })
                .toList();
    }
}
