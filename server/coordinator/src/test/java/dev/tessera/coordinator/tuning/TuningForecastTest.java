package dev.tessera.coordinator.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.coordinator.CubeStates;
import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.core.cubing.CuboidForecast;
import dev.tessera.core.model.Layout;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TuningForecastTest {
    private final Layout layout =
            CubeStates.model(CubeStates.BATCH, "dimensions: [item, shop]").aggregates();
    private final List<String> item = List.of(layout.dimensions().get(2).fingerprint());
    private final List<String> shop = List.of(layout.dimensions().get(3).fingerprint());
    private final TuningForecast forecast = new TuningForecast();

    @Test
    void aSampledFileCountsForTheFilesThatItStandsFor() {
        CuboidForecast file = new CuboidForecast(
                List.of(new CuboidForecast.Size(item, 10, 100)),
                List.of(),
                List.of(
                        new CuboidForecast.Answer(0.75, 1000, 10, item),
                        new CuboidForecast.Answer(0.25, 200, 200, shop)));
        forecast.add(file, 3);
        forecast.add(file, 1);

        assertThat(forecast.rowsPerQuery()).isEqualTo(new Advice.Change(3200, 230));
        assertThat(forecast.bytes(5000)).isEqualTo(new Advice.Change(5000, 5400));
        assertThat(forecast.additions(layout))
                .containsExactly(new Advice.Addition(List.of("item"), 40, 400, 0.75, 2970));
    }

    @Test
    void theGreatestSavingComesFirstAndACuboidServesSeveralDemands() {
        forecast.add(
                new CuboidForecast(
                        List.of(new CuboidForecast.Size(item, 10, 100), new CuboidForecast.Size(shop, 20, 200)),
                        List.of(),
                        List.of(
                                new CuboidForecast.Answer(0.5, 30, 10, item),
                                new CuboidForecast.Answer(0.3, 1020, 20, shop),
                                new CuboidForecast.Answer(0.2, 120, 20, shop))),
                1);

        assertThat(forecast.additions(layout))
                .containsExactly(
                        new Advice.Addition(List.of("shop"), 20, 200, 0.5, 320),
                        new Advice.Addition(List.of("item"), 10, 100, 0.5, 10));
    }

    @Test
    void theLargestRemovalComesFirstWithItsRecentUse() {
        forecast.add(
                new CuboidForecast(
                        List.of(),
                        List.of(new CuboidForecast.Size(item, 10, 100), new CuboidForecast.Size(shop, 20, 200)),
                        List.of()),
                2);
        CubeUsage usage = new CubeUsage(
                Instant.EPOCH, null, 0, 0, List.of(), List.of(new CubeUsage.Tally(item, 2.6, 26)), List.of());

        assertThat(forecast.removals(layout, usage))
                .containsExactly(
                        new Advice.Removal(List.of("shop"), 40, 400, 0),
                        new Advice.Removal(List.of("item"), 20, 200, 3));
        assertThat(forecast.bytes(1000)).isEqualTo(new Advice.Change(1000, 400));
        assertThat(forecast.bytes(500)).isEqualTo(new Advice.Change(500, 0));
    }
}
