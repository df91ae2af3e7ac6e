package dev.tessera.service.cluster;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.coordinator.project.Quotas;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** Whether a load balancer should send this server work, and if not, why. */
public final class Readiness {
    private static final Duration QUERY_WAIT = Duration.ofSeconds(30);
    /** For a client that connected at the last moment. */
    private static final Duration FIRST_QUERY_WAIT = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final Stopwatch inState = Stopwatch.createStarted();
    private volatile State state = State.STARTING;

    public enum State {
        STARTING,
        READY,
        OUT_OF_TOUCH,
        STOPPING
    }

    public Readiness(Cluster cluster) {
        this.cluster = cluster;
    }

    public State state() {
        State now = state;
        return now == State.READY && !cluster.inTouch() ? State.OUT_OF_TOUCH : now;
    }

    public void enter(State next) {
        state = next;
        inState.reset().start();
    }

    /**
     * Goes on taking queries until a load balancer has had notice of the stop, and then lets those that are running end.
     *
     * @param entrance closed shortly before queries are refused
     */
    public void drain(Duration notice, Closeable entrance, Quotas quotas) throws IOException {
        if (state == State.STOPPING) {
            Uninterruptibles.sleepUninterruptibly(notice.minus(inState.elapsed()));
            entrance.close();
            Uninterruptibles.sleepUninterruptibly(Comparators.min(notice, FIRST_QUERY_WAIT));
            quotas.drain(QUERY_WAIT);
        }
    }
}
