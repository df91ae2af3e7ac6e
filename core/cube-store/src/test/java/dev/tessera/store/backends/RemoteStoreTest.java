package dev.tessera.store.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tessera.core.TesseraException;
import dev.tessera.core.segment.Blob;
import dev.tessera.store.blob.Backend;
import dev.tessera.store.blob.BlobStore;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RemoteStoreTest {
    private static final RemoteStore.Timeouts SHORT =
            new RemoteStore.Timeouts(Duration.ofSeconds(1), Duration.ofMillis(100));

    /** Servers that hold nothing, and answer no call until they thaw. */
    private static final class Frozen implements Backend {
        final CountDownLatch thawed = new CountDownLatch(1);
        final AtomicInteger lookups = new AtomicInteger();

        @Override
        public void check() {
            Uninterruptibles.awaitUninterruptibly(thawed);
        }

        @Override
        public void write(String key, Blob content) {
            check();
        }

        @Override
        public long length(String key) {
            lookups.incrementAndGet();
            check();
            return 0;
        }

        @Override
        public byte[] read(String key, long length, long offset, int count) {
            check();
            return new byte[count];
        }

        @Override
        public List<BlobStore.Entry> list(String folder) {
            check();
            return List.of();
        }

        @Override
        public void delete(String key) {
            check();
        }

        @Override
        public void close() {}
    }

    @Test
    void callersDoNotQueueUpForFrozenServersAndSeeThemComeBack() {
        Frozen servers = new Frozen();
        try (RemoteStore store = new RemoteStore("store east", () -> servers, null, SHORT)) {
            assertThatThrownBy(() -> store.put("a", new byte[1]))
                    .hasMessage("Cannot write to store east: it gave no answer in 1 s");
            assertThatThrownBy(() -> store.open("a"))
                    .hasMessage("Cannot read from store east: it gave no answer in 1 s");
            assertThat(servers.lookups).hasValue(0);

            servers.thawed.countDown();
            await().atMost(Duration.ofMinutes(1))
                    .ignoreException(TesseraException.class)
                    .until(() -> store.open("a").length() == 0);
        }
    }

    @Test
    void aFailedConnectionIsOneLineAndIsTriedAgain() {
        Frozen servers = new Frozen();
        servers.thawed.countDown();
        AtomicInteger attempts = new AtomicInteger();
        Callable<Backend> connector = () -> {
            if (attempts.incrementAndGet() == 1) {
                throw new IOException("wrapped", new ConnectException("java.net.SomeException: refused\n\tat a.b"));
            }
            return servers;
        };
        try (RemoteStore store = new RemoteStore("store east", connector, null, RemoteStore.Timeouts.DEFAULT)) {
            assertThat(attempts).hasValue(0);
            assertThatThrownBy(() -> store.list("")).hasMessage("Cannot list store east: refused");
            assertThat(store.list("")).isEmpty();
        }
    }
}
