package dev.tessera.service.cluster;

import dev.tessera.store.chore.Chores;
import dev.tessera.store.cluster.CoordinatorLease;
import dev.tessera.store.cluster.Node;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the coordinator's lease when it is free, and keeps the duty going for exactly as long as the lease is held. */
final class Election implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Duration PAUSE = Duration.ofMillis(250);

    private final CoordinatorLease lease;
    private final Node self;
    private final Cluster.Duty duty;
    private final BooleanSupplier mayBeFree;
    private final Runnable catchUp;
    private final Chores chores = Chores.graceful();
    private boolean onDuty;

    Election(CoordinatorLease lease, Node self, Cluster.Duty duty, BooleanSupplier mayBeFree, Runnable catchUp) {
        this.lease = lease;
        this.self = self;
        this.duty = duty;
        this.mayBeFree = mayBeFree;
        this.catchUp = catchUp;
    }

    void start() throws IOException {
        step();
        chores.repeat("coordinator election", PAUSE, this::step);
    }

    @Override
    public void close() throws IOException {
        chores.close();
        standDown();
    }

    private synchronized void step() throws IOException {
        if (onDuty && !lease.held()) {
            LOG.warn("Another server has taken over as the coordinator; this one stands by");
            standDown();
        }
        if (!onDuty && mayBeFree.getAsBoolean()) {
            boolean settled = false;
            try {
                if (lease.take(self, catchUp)) {
                    LOG.info("This server takes over as the coordinator");
                    duty.takeOver();
                    onDuty = true;
                }
                settled = true;
            } finally {
                if (!settled) {
                    standDown();
                }
            }
        }
    }

    /** The lease goes last, so that what is ending can still record where it got to. */
    private synchronized void standDown() throws IOException {
        onDuty = false;
        try (Closeable release = () -> lease.release(self)) {
            duty.standDown();
        }
    }
}
