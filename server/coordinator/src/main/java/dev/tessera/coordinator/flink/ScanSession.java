package dev.tessera.coordinator.flink;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.ScanJob;
import dev.tessera.query.exec.ScanCluster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** What the tasks of one {@link ScanJob} have delivered. It sees to it that every batch counts once. Safe for many threads. */
final class ScanSession {
    private final List<Share> shares;
    private final ScanCluster.Receiver receiver;
    private final CountDownLatch open;
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean begun;

    /** One plan for each share. */
    ScanSession(List<String> plans, ScanCluster.Receiver receiver) {
        this.shares = plans.stream().map(Share::new).toList();
        this.receiver = receiver;
        this.open = new CountDownLatch(plans.size());
    }

    Share share(int number) {
        return shares.get(number);
    }

    boolean begun() {
        return begun;
    }

    /** Waits a while for every share to end. */
    Optional<ScanCluster.Read> await(Duration time) throws InterruptedException {
        return open.await(time.toMillis(), TimeUnit.MILLISECONDS)
                ? Optional.of(new ScanCluster.Read(rows.get(), bytes.get()))
                : Optional.empty();
    }

    final class Share {
        private final String plan;
        private boolean taken;
        private int batches;
        private boolean ended;

        private Share(String plan) {
            this.plan = plan;
        }

        /** Only once, since a job that a new job manager recovers would cut the rows into other batches. */
        synchronized String take() {
            require(!taken);
            taken = true;
            begun = true;
            return plan;
        }

        /** A request may arrive twice. */
        synchronized void add(long number, byte[] batch) {
            if (number >= batches) {
                require(taken && !ended && number == batches);
                receiver.add(batch);
                batches++;
            }
        }

        synchronized void end(ScanJob.End end) {
            require(taken && !ended && end.batches() == batches);
            ended = true;
            rows.addAndGet(end.read().rows());
            bytes.addAndGet(end.read().bytes());
            open.countDown();
        }

        private void require(boolean inOrder) {
            if (!inOrder) {
                throw new TesseraException(ErrorCode.CONFLICT, "A task of the scan has run twice, or lost a batch");
            }
        }
    }
}
