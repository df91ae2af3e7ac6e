package dev.tessera.coordinator;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tessera.coordinator.job.FailureMessages;
import dev.tessera.core.timeline.CubeState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats chores, each on its own thread. A failure is logged once for as long as it stays the same, and stops nothing. */
public final class Background implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Background.class);

    private final List<ScheduledExecutorService> threads = new ArrayList<>();
    private final Map<String, String> lastFailures = new ConcurrentHashMap<>();
    private volatile boolean closing;

    public void repeat(String name, Duration pause, Runnable chore) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
                new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build());
        threads.add(thread);
        Future<?> unused =
                thread.scheduleWithFixedDelay(() -> attempt(name, chore), 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** One cube's failure does not hold up the others. */
    void repeatForEach(String name, Duration pause, Supplier<List<CubeState>> cubes, Consumer<CubeState> chore) {
        repeat(
                name,
                pause,
                () -> cubes.get().forEach(cube -> attempt(name + " of " + cube.name(), () -> chore.accept(cube))));
    }

    @Override
    public void close() {
        closing = true;
        threads.forEach(ExecutorService::shutdownNow);
        threads.forEach(thread -> MoreExecutors.shutdownAndAwaitTermination(thread, Duration.ofSeconds(20)));
    }

    private void attempt(String what, Runnable chore) {
        try {
            if (!closing) {
                chore.run();
                lastFailures.remove(what);
            }
        } catch (RuntimeException | Error e) {
            if (!closing && !e.toString().equals(lastFailures.put(what, e.toString()))) {
                LOG.warn("The {} failed, and will be tried again: {}", what, FailureMessages.describe(e, LOG));
            }
        }
    }
}
