package dev.tessera.soak;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Steps that repeat in the background of a soak. The failure of any ends every wait. */
final class ClusterProcesses implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> tasks = new ArrayList<>();
    private volatile boolean ending;

    interface Step {
        void run() throws IOException;
    }

    /** A wait that has run out. */
    static final class Stall extends TesseraException {
        private static final long serialVersionUID = 1L;

        Stall(String message) {
            super(ErrorCode.INTERNAL, message);
        }
    }

    Future<?> start(Runnable task) {
        Future<?> started = threads.submit(task);
        tasks.add(started);
        return started;
    }

    /** Runs a step once, for no longer than any wait. */
    void complete(String what, Step step) throws InterruptedException {
        Future<?> task = threads.submit(() -> {
            step.run();
            return true;
        });
        tasks.add(task);
        await(what, task::isDone);
    }

    void repeat(Step step, Duration rest) {
        tasks.add(threads.submit(() -> {
            while (!ending) {
                step.run();
                Thread.sleep(rest.toMillis());
            }
            return true;
        }));
    }

    void await(String what, BooleanSupplier done) throws InterruptedException {
        Stopwatch waited = Stopwatch.createStarted();
        while (true) {
            boolean reached = done.getAsBoolean();
            for (Future<?> task : tasks) {
                rethrow(task);
            }
            if (reached) {
                return;
            }
            if (waited.elapsed().compareTo(PATIENCE) > 0) {
                throw new Stall("Waited " + waited + " for " + what);
            }
            Thread.sleep(20);
        }
    }

    /** Lets each step run to its end. */
    void finish() throws InterruptedException {
        ending = true;
        await("upkeep to end", () -> tasks.stream().allMatch(Future::isDone));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private static void rethrow(Future<?> task) throws InterruptedException {
        try {
            if (task.isDone()) {
                task.get();
            }
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }
}
