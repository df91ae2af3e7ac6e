package dev.tessera.core.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final TimeRange MONDAY = new TimeRange(0, 10);
    private static final TimeRange TUESDAY = new TimeRange(10, 20);
    private static final TimeRange THURSDAY = new TimeRange(30, 40);

    @Test
    void theLatestBuildShadowsItsPeriodAndNoOther() {
        Segment streamed = segment(Origin.STREAM, 1, MONDAY, TUESDAY);
        Segment built = segment(Origin.BATCH, 2, MONDAY);
        Segment rebuilt = segment(Origin.BATCH, 3, MONDAY);
        Segment late = segment(Origin.STREAM, 4, MONDAY);
        Timeline timeline = new Timeline(List.of(late, rebuilt, built, streamed));

        assertThat(timeline.visible()).extracting(Slice::segment).containsExactly(streamed, rebuilt);
        assertThat(timeline.visible().get(0).ranges()).containsExactly(TUESDAY);
        assertThat(timeline.visible().get(0).whole()).isFalse();

        Timeline once = timeline.with(List.of(Slice.of(rebuilt)), List.of()).orElseThrow();
        assertThat(once.visible(MONDAY)).extracting(Slice::segment).containsExactly(built);
        Timeline twice = once.with(List.of(Slice.of(built)), List.of()).orElseThrow();
        assertThat(twice.visible(MONDAY)).extracting(Slice::segment).containsExactly(streamed, late);
    }

    @Test
    void aBuildMayLetLaterStreamDataThrough() {
        Segment built = segment(Origin.BATCH, 5, MONDAY);
        built = built.withPortions(List.of(built.portions().get(0).shadowingThrough(2)));
        Segment during = segment(Origin.STREAM, 3, MONDAY);
        assertThat(new Timeline(List.of(segment(Origin.STREAM, 2, MONDAY), during, built)).visible())
                .extracting(Slice::segment)
                .containsExactly(during, built);
    }

    @Test
    void aChangeConflictsOnceItsInputIsGone() {
        Segment merged = segment(Origin.BATCH, 1, MONDAY, TUESDAY, THURSDAY);
        Timeline timeline = new Timeline(List.of(merged));
        assertThat(timeline.gaps()).containsExactly(new TimeRange(20, 30));

        Timeline after = timeline.with(timeline.visible(MONDAY), List.of()).orElseThrow();
        assertThat(after.visible().get(0).whole()).isFalse();
        assertThat(after.with(List.of(Slice.of(merged)), List.of())).isEmpty();
        assertThat(after.with(timeline.visible(TUESDAY), List.of())).isPresent();
    }

    private static Segment segment(Origin origin, long version, TimeRange... periods) {
        List<Portion> portions = Arrays.stream(periods)
                .map(period -> Portion.unpublished(period, origin, 1, Map.of()).published(version, Instant.EPOCH))
                .toList();
        return Segment.create(false, portions, List.of(), Set.of());
    }
}
