package dev.tessera.coordinator.merge;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tessera.core.Await;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Merges in the background, one cube at a time, which bounds the memory. A merge that has gone to Flink takes none, and may
 * wait long for slots; so the next cube is merged meanwhile. For one thread.
 */
public final class MergeScheduler implements AutoCloseable {
    private static final Duration RECHECK = Duration.ofMillis(200);
    private static final String INTERRUPTED = "Interrupted while merging";

    private final Consumer<String> merge;
    private final Predicate<String> onFlink;
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("merging-%d")
            .setDaemon(true)
            .build());

    /** By cube id, the merges whose outcome is yet to be told. */
    private final Map<String, Future<?>> begun = new HashMap<>();

    /** Both take a cube's id. */
    public MergeScheduler(Consumer<String> merge, Predicate<String> onFlink) {
        this.merge = merge;
        this.onFlink = onFlink;
    }

    /** Returns once the cube's merge has ended or is on Flink. One that fails there throws at the next call. */
    public void merge(String cubeId) {
        Future<?> merging = begun.computeIfAbsent(cubeId, id -> threads.submit(() -> merge.accept(id)));
        while (!onFlink.test(cubeId)) {
            if (Await.ends(merging, RECHECK, INTERRUPTED)) {
                begun.remove(cubeId);
                Await.result(merging, INTERRUPTED);
                return;
            }
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        MoreExecutors.shutdownAndAwaitTermination(threads, Duration.ofSeconds(20));
    }
}
