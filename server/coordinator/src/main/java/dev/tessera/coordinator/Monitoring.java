package dev.tessera.coordinator;

import dev.tessera.coordinator.cube.CubeViews;
import dev.tessera.coordinator.health.Health;
import dev.tessera.coordinator.health.HealthSummary;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.coordinator.storage.Storage;
import dev.tessera.coordinator.tuning.Advisor;
import dev.tessera.coordinator.tuning.SelfTuner;
import dev.tessera.realtime.StreamLedger;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Watches over the cubes: their health, the daily summary of it, and the advice on their cuboids. */
public final class Monitoring implements AutoCloseable {
    private static final Duration SUMMARY_CHECK = Duration.ofSeconds(30);
    private static final Duration LOST_FILES_CHECK = Duration.ofMinutes(1);

    private final Health health;
    private final HealthSummary summary;
    private final Advisor advisor;
    private final Tenancy tenancy;
    private final Settings settings;
    private final Clock clock;

    /** {@code selfTuning} is how often cubes are considered for it; zero turns it off. */
    public record Settings(Duration selfTuning, HealthSummary.Settings summary) {}

    Monitoring(
            Storage storage,
            Tenancy tenancy,
            CubeViews views,
            StreamLedger ledger,
            Supplier<List<String>> sharedStores,
            Settings settings,
            Clock clock) {
        this.health = new Health(storage, views, ledger, sharedStores, clock);
        this.summary = new HealthSummary(storage, health, tenancy.permissions(), settings.summary(), clock);
        this.advisor = new Advisor(storage, !settings.selfTuning().isZero(), clock);
        this.tenancy = tenancy;
        this.settings = settings;
        this.clock = clock;
    }

    void runIn(Background background, Jobs jobs) {
        background.repeat("sampling of streams", Health.SAMPLE_PAUSE, health::sample);
        background.repeat("search for lost files", LOST_FILES_CHECK, health::searchForLostFiles);
        background.repeat("daily health summary", SUMMARY_CHECK, summary::sendIfDue);
        if (!settings.selfTuning().isZero()) {
            SelfTuner tuner = new SelfTuner(advisor, jobs, tenancy.quotas(), clock);
            background.repeatForEach(
                    "self-tuning", settings.selfTuning(), tenancy.switches()::enabledCubes, tuner::consider);
        }
    }

    public Health health() {
        return health;
    }

    public HealthSummary summary() {
        return summary;
    }

    public Advisor advisor() {
        return advisor;
    }

    @Override
    public void close() {
        health.close();
    }
}
