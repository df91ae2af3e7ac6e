package dev.tessera.store.chore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ChoresTest {
    private static final Duration NEVER = Duration.ofDays(1);

    private final AtomicInteger rounds = new AtomicInteger();

    @Test
    void neitherAFailureNorALeftoverInterruptStopsAChore() {
        AtomicBoolean interrupted = new AtomicBoolean();
        try (Chores chores = Chores.interruptible()) {
            chores.repeat("chore", Duration.ofMillis(1), () -> {
                interrupted.compareAndSet(false, Thread.currentThread().isInterrupted());
                rounds.incrementAndGet();
                Thread.currentThread().interrupt();
                throw new TesseraException(ErrorCode.UNAVAILABLE, "down");
            });
            await().until(() -> rounds.get() > 3);
            assertThat(interrupted).isFalse();
        }
    }

    @Test
    void hurryingEndsThePause() {
        try (Chores chores = Chores.graceful()) {
            Chores.Chore chore = chores.repeat("chore", NEVER, rounds::incrementAndGet);
            await().until(() -> rounds.get() == 1);
            chore.hurry();
            await().until(() -> rounds.get() == 2);
        }
        assertThat(rounds).hasValue(2);
    }

    @Test
    void closingInterruptsARoundAndWaitsForIt() {
        try (Chores chores = Chores.interruptible()) {
            chores.repeat("chore", NEVER, () -> {
                rounds.incrementAndGet();
                while (!Thread.currentThread().isInterrupted()) {
                    LockSupport.park();
                }
                rounds.incrementAndGet();
            });
            await().until(() -> rounds.get() == 1);
        }
        assertThat(rounds).hasValue(2);
    }

    @Test
    void aGracefulCloseLetsARoundEnd() {
        AtomicBoolean finished = new AtomicBoolean();
        try (Chores chores = Chores.graceful()) {
            chores.repeat("chore", NEVER, () -> {
                rounds.incrementAndGet();
                await().until(chores::closed);
                finished.set(!Thread.currentThread().isInterrupted());
            });
            await().until(() -> rounds.get() == 1);
        }
        assertThat(finished).isTrue();
    }
}
