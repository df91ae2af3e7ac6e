package dev.tessera.store.blob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tessera.core.TesseraException;
import dev.tessera.core.segment.Blob;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalBlobStoreTest {
    @Test
    void blobsAreListedReadAndDeleted(@TempDir Path folder) throws IOException {
        BlobStore store = new LocalBlobStore(folder.resolve("store"));
        store.put("a/b/bytes", new byte[] {1, 2, 3});
        store.put("a/file", Files.write(folder.resolve("file"), new byte[] {4}));
        store.put("other/empty", new byte[0]);
        assertThat(store.list("a/"))
                .containsExactlyInAnyOrder(new BlobStore.Entry("a/b/bytes", 3), new BlobStore.Entry("a/file", 1));

        Blob open = store.open("a/b/bytes");
        store.delete("a/b/bytes");
        store.delete("a/b/bytes");
        assertThat(open.read(1, 2)).isEqualTo(ByteBuffer.wrap(new byte[] {2, 3}));
        assertThatThrownBy(() -> store.open("a/b/bytes"))
                .isInstanceOf(TesseraException.class)
                .hasMessageContaining("no such file");
        assertThatThrownBy(() -> store.open("../file")).hasMessageContaining("leaves the store");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aDeletedBlobGivesUpItsRoomOnceNothingReadsIt(@TempDir Path folder) {
        BlobStore store = new LocalBlobStore(folder);
        store.put("idle", new byte[] {1});
        store.put("busy", new byte[] {2});
        assertThat(store.open("idle").length()).isOne();
        Blob busy = store.open("busy");
        store.delete("idle");
        store.delete("busy");

        DeletedMappings.releaseAbove(0);

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(Path.of("/proc/self/maps"))
                        .content(ISO_8859_1)
                        .contains(folder.resolve("busy").toString())
                        .doesNotContain(folder.resolve("idle").toString()));
        assertThat(busy.read(0, 1).get()).isEqualTo((byte) 2);
    }
}
