package dev.tessera.coordinator.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.jobs.ScanJob;
import dev.tessera.query.exec.ScanCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScanSessionTest implements ScanCluster.Receiver {
    private final List<Byte> received = new ArrayList<>();
    private final ScanSession session = new ScanSession(List.of("first", "second"), this);

    @Override
    public void add(byte[] batch) {
        received.add(batch[0]);
    }

    @Override
    public void check() {}

    @Test
    void aRepeatedBatchCountsOnceAndEveryShareMustEnd() throws InterruptedException {
        ScanSession.Share first = session.share(0);
        assertThat(first.take()).isEqualTo("first");
        first.add(0, new byte[] {7});
        first.add(0, new byte[] {7});
        first.end(end(1));
        assertThat(session.await(Duration.ZERO)).isEmpty();

        assertThat(session.share(1).take()).isEqualTo("second");
        session.share(1).end(end(0));
        assertThat(session.await(Duration.ZERO)).contains(new ScanCluster.Read(20, 200));
        assertThat(received).containsExactly((byte) 7);
    }

    @Test
    void aSecondAttemptAndALostBatchAreRefused() {
        ScanSession.Share first = session.share(0);
        assertThat(first.take()).isEqualTo("first");
        assertThatThrownBy(first::take).hasMessageContaining("run twice");
        assertThatThrownBy(() -> first.add(1, new byte[] {7})).hasMessageContaining("lost a batch");
        assertThatThrownBy(() -> first.end(end(1))).hasMessageContaining("lost a batch");
    }

    private static ScanJob.End end(int batches) {
        return new ScanJob.End(batches, new ScanCluster.Read(10, 100));
    }
}
