package dev.tessera.query.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScanThrottleTest {
    @Test
    void aQueryWaitsUntilAnotherHasItsRows() throws InterruptedException {
        ScanThrottle throttle = new ScanThrottle(1, Duration.ofHours(1));
        ScanThrottle.Permit first = take(throttle);
        Thread second = new Thread(() -> take(throttle).leave());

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
        ScanThrottle throttle = new ScanThrottle(1, Duration.ofMillis(1));
        take(throttle);

        assertThat(CompletableFuture.runAsync(() -> take(throttle).leave())).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void helpersNeverWait() {
        ScanThrottle throttle = new ScanThrottle(1, Duration.ofHours(1));
        take(throttle);
        ScanThrottle.Permit second = throttle.forQuery();
        second.enter();

        assertThat(CompletableFuture.runAsync(second::proceed, task -> new Thread(task).start()))
                .succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void aQueryGetsTheCoresThatOthersLeave() {
        ScanThrottle throttle = new ScanThrottle(3, Duration.ZERO);
        ScanThrottle.Permit first = take(throttle);
        assertThat(first.usefulThreads()).isEqualTo(3);

        ScanThrottle.Permit second = take(throttle);
        assertThat(first.usefulThreads()).isEqualTo(2);

        second.leave();
        assertThat(first.usefulThreads()).isEqualTo(3);
    }

    private static ScanThrottle.Permit take(ScanThrottle throttle) {
        ScanThrottle.Permit permit = throttle.forQuery();
        permit.enter();
        permit.proceed();
        return permit;
    }
}
