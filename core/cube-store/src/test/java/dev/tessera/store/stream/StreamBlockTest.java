package dev.tessera.store.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.model.TimeRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

class StreamBlockTest {
    @Test
    void joinedBlocksKeepEveryTimeAndReject() {
        Random random = new Random(1);
        long first = 1L << 40;
        StreamBlock all = new StreamBlock(0, first, first, 0, 0, List.of(), 0, "", false);
        List<TimeRange> times = new ArrayList<>();
        for (long offset = first; offset < first + 400; offset += 2) {
            long time = random.nextInt(100_000);
            TimeRange range = new TimeRange(time, time + 1);
            times.add(range);
            StreamBlock next = new StreamBlock(
                    0,
                    offset,
                    offset + 2,
                    1,
                    10,
                    List.of(range),
                    time,
                    StreamBlock.encode(Roaring64NavigableMap.bitmapOf(offset)),
                    false);
            assertThat(all.joins(next)).isTrue();
            all = all.plus(next);
        }
        assertThat(TimeRange.subtract(times, all.times())).isEmpty();
        assertThat(all.times()).hasSizeLessThanOrEqualTo(32);
        assertThat(all.records()).isEqualTo(200);
        assertThat(all.rejectedOffsets().toArray())
                .containsExactly(
                        LongStream.range(0, 200).map(n -> first + 2 * n).toArray());
    }
}
