package dev.tessera.coordinator.schedule;

import static dev.tessera.coordinator.build.BuildFixture.NOW;
import static dev.tessera.coordinator.build.BuildFixture.PARTITIONED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.tessera.coordinator.build.BuildFixture;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.SteadyClock;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
    @Test
    void aLeapDoesNotEndTheOpenPeriodOfAStream(@TempDir Path folder) {
        try (BuildFixture cube =
                        new BuildFixture(folder, PARTITIONED + ", stream: {kafka: '127.0.0.1:1', topic: t}", "");
                Database database = Database.sqlite(folder.resolve("clock.db"))) {
            Clock right = Clock.fixed(NOW, ZoneOffset.UTC);
            new SteadyClock(database, right, Ticker.systemTicker()).save();
            SteadyClock ahead =
                    new SteadyClock(database, Clock.offset(right, Duration.ofDays(365)), Ticker.systemTicker());
            ahead.resume();
            assertThat(Scheduler.now(cube.cube().model(), ahead)).isBetween(NOW, NOW.plusSeconds(60));
        }
    }
}
