package dev.tessera.query.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScanThrottleTest {
    @Test
    void aQueryWaitsUntilAnotherHasItsRows() throws InterruptedException {
        ScanThrottle turns = new ScanThrottle(1, Duration.ofHours(1));
        ScanThrottle.Turn first = take(turns);
        Thread second = new Thread(() -> take(turns).leave());

        second.start();
        while (second.isAlive() && second.getState() != Thread.State.TIMED_WAITING) {
            Thread.sleep(1);
        }
        assertThat(second.isAlive()).isTrue();
        first.leave();
        second.join(60_000);

        assertThat(second.isAlive()).isFalse();
    }

    @Test
    void nobodyWaitsPastThePatience() {
        ScanThrottle turns = new ScanThrottle(1, Duration.ofMillis(1));
        take(turns);

        assertThat(CompletableFuture.runAsync(() -> take(turns).leave())).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void helpersNeverWait() {
        ScanThrottle turns = new ScanThrottle(1, Duration.ofHours(1));
        take(turns);
        ScanThrottle.Turn second = turns.forQuery();
        second.enter();

        assertThat(CompletableFuture.runAsync(second::proceed, task -> new Thread(task).start()))
                .succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void aQueryGetsTheCoresThatOthersLeave() {
        ScanThrottle turns = new ScanThrottle(3, Duration.ZERO);
        ScanThrottle.Turn first = take(turns);
        assertThat(first.usefulThreads()).isEqualTo(3);

        ScanThrottle.Turn second = take(turns);
        assertThat(first.usefulThreads()).isEqualTo(2);

        second.leave();
        assertThat(first.usefulThreads()).isEqualTo(3);
    }

    private static ScanThrottle.Turn take(ScanThrottle turns) {
        ScanThrottle.Turn turn = turns.forQuery();
        turn.enter();
        turn.proceed();
        return turn;
    }
}
