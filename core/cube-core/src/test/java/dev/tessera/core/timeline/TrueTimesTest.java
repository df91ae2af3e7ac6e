package dev.tessera.core.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.Values;
import dev.tessera.core.model.Granularity;
import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class TrueTimesTest {
    private static final TimeRange DAY = Granularity.DAY.rangeOf(0);
    private static final TimeRange HOUR = Granularity.HOUR.rangeOf(0);

    @Test
    void everyTimeIsCoveredAndFewBucketsAreExact() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            Granularity grain = List.of(Granularity.values()).get(random.nextInt(3));
            long step = random.nextBoolean() ? 1 : 1000;
            long span = (Values.MICROS_PER_DAY * 31) >> random.nextInt(12);
            NavigableSet<Long> all = new TreeSet<>();
            TrueTimes.Builder one = new TrueTimes.Builder(grain);
            TrueTimes.Builder other = new TrueTimes.Builder(grain);
            for (int left = random.nextInt(1, 400); left > 0; left--) {
                long time = random.nextLong(-span, span) / step * step;
                all.add(time);
                (random.nextBoolean() ? one : other).add(time);
            }
            TrueTimes times = TrueTimes.ofStored(one.build().plus(other.build()).stored());

            assertThat(times.stored().length).isLessThanOrEqualTo(130);
            boolean few = all.stream().map(grain::floor).distinct().count() <= 64;
            for (long time : all) {
                TimeRange bucket = grain.rangeOf(time);
                TimeRange exact = new TimeRange(all.ceiling(bucket.from()), all.lower(bucket.to()) + 1);
                TimeRange known = times.within(bucket);
                assertThat(few ? known.equals(exact) : known.encloses(exact)).isTrue();
                assertThat(known.to()).isLessThanOrEqualTo(bucket.to() - step + 1);
            }
        }
    }

    @Test
    void onlyVisibleRowsCount() {
        Portion early = portion(Origin.STREAM, 1, 5);
        Portion late = portion(Origin.STREAM, 2, 9);

        assertThat(timeline(early, late).trueTimes(HOUR)).contains(new TimeRange(5, 10));
        assertThat(timeline(early.plus(late)).trueTimes(HOUR)).contains(new TimeRange(5, 10));
        assertThat(timeline(early, late, portion(Origin.BATCH, 3, 7)).trueTimes(HOUR))
                .contains(new TimeRange(7, 8));
        assertThat(timeline(early).trueTimes(Granularity.HOUR.rangeOf(HOUR.to())))
                .isEmpty();
    }

    @Test
    void rowsWithoutTrueTimesMayBeAnywhereInTheirPeriod() {
        Portion unknown = Portion.unpublished(DAY, Origin.STREAM, 1, Map.of());
        Timeline merged = timeline(portion(Origin.STREAM, 1, 5).plus(unknown));

        assertThat(merged.trueTimes(HOUR)).contains(HOUR);
        assertThat(merged.trueTimes(Granularity.HOUR.rangeOf(DAY.to()))).isEmpty();
    }

    private static Portion portion(Origin origin, long version, long time) {
        TrueTimes.Builder times = new TrueTimes.Builder(Granularity.HOUR);
        times.add(time);
        return Portion.unpublished(DAY, origin, 1, Map.of(), times.build()).published(version, Instant.EPOCH);
    }

    private static Timeline timeline(Portion... portions) {
        return new Timeline(Arrays.stream(portions)
                .map(portion -> Segment.create(false, List.of(portion), List.of(), Set.of()))
                .toList());
    }
}
