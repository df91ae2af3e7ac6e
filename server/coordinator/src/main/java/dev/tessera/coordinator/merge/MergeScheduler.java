package dev.tessera.coordinator.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Merges in the background, one cube at a time, which bounds the memory. A merge that has gone to Flink takes none, and may
 * wait long for slots; so the next cube is merged meanwhile. For one thread.
 */
public final class MergeScheduler implements AutoCloseable {
    private static final long RECHECK_MILLIS = 200;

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
            try {
                merging.get(RECHECK_MILLIS, TimeUnit.MILLISECONDS);
                begun.remove(cubeId);
                return;
            } catch (TimeoutException stillMerging) {
                // Look again whether it has gone to Flink.
            } catch (ExecutionException e) {
                begun.remove(cubeId);
                Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
                throw new IllegalStateException(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TesseraException(ErrorCode.CANCELLED, "Interrupted while merging", e);
            }
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        MoreExecutors.shutdownAndAwaitTermination(threads, Duration.ofSeconds(20));
    }
}
