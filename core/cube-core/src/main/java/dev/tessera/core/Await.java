package dev.tessera.core;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Waits for work on another thread as if it ran on this one: what the work throws is thrown here. An interrupt becomes
 * {@link ErrorCode#CANCELLED} with the given message, and stays set.
 */
public final class Await {
    private Await() {}

    @CanIgnoreReturnValue
    public static <T> T result(Future<T> work, String ifInterrupted) {
        try {
            return work.get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, ifInterrupted, e);
        }
    }

    /** Whether the work ends within the time, in any way. Its {@link #result} then needs no wait. */
    public static boolean ends(Future<?> work, Duration wait, String ifInterrupted) {
        try {
            work.get(wait.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | CancellationException thrownByResult) {
            return true;
        } catch (TimeoutException stillWorking) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TesseraException(ErrorCode.CANCELLED, ifInterrupted, e);
        }
    }
}
