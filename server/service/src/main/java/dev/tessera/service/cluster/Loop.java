package dev.tessera.service.cluster;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.coordinator.job.FailureMessages;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a step on its own thread. It is never interrupted, and a failure is logged once for as long as it lasts. */
final class Loop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    private static final Duration STOP_WAIT = Duration.ofSeconds(20);

    private final Thread thread;
    private volatile boolean closing;

    interface Step {
        void run() throws IOException;
    }

    Loop(String name, Duration pause, Step step) {
        this.thread = new Thread(() -> repeat(name, pause, step), name);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** Cuts the pause short. */
    void hurry() {
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        closing = true;
        hurry();
        Uninterruptibles.joinUninterruptibly(thread, STOP_WAIT);
    }

    private void repeat(String name, Duration pause, Step step) {
        boolean failing = false;
        while (!closing) {
            try {
                step.run();
                if (failing) {
                    LOG.info("The {} works again", name);
                }
                failing = false;
                LockSupport.parkNanos(pause.toNanos());
            } catch (IOException | RuntimeException | Error e) {
                if (!failing) {
                    LOG.warn("The {} failed, and will be tried again: {}", name, FailureMessages.describe(e, LOG));
                }
                failing = true;
                Uninterruptibles.sleepUninterruptibly(pause);
            }
        }
    }
}
