package dev.tessera.system.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.segment.Blob;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.cache.BlockCache;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of store must do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {
    /** Enough for a bulk load, an upload in parts, and a read in several requests. */
    private static final int LARGE = (17 << 20) + 123;

    private StoreSettings settings;
    private Stores store;

    abstract StoreSettings settings() throws Exception;

    @BeforeAll
    void open(@TempDir Path cache) throws Exception {
        settings = settings();
        store = settings.open("contract", cache);
    }

    @AfterAll
    void close() {
        store.close();
    }

    @Test
    void anyRangeReadsAsItWasWritten(@TempDir Path scratch) throws IOException {
        Random random = new Random(1);
        for (int length : List.of(0, 1, BlockCache.BLOCK_BYTES, 3 * BlockCache.BLOCK_BYTES + 1, LARGE)) {
            String key = "segments/p/ranges/" + length;
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            if (length % 2 == 0) {
                store.put(key, bytes);
            } else {
                store.put(key, Files.write(scratch.resolve("part"), bytes));
            }
            for (Blob blob : List.of(store.open(key), store.openCached(key, length))) {
                assertThat(blob.length()).isEqualTo(length);
                for (int read = 0; read < 5; read++) {
                    int offset = random.nextInt(length + 1);
                    int count = random.nextInt(Math.min(length - offset, 200_000) + 1);
                    assertThat(blob.read(offset, count)).isEqualTo(ByteBuffer.wrap(bytes, offset, count));
                }
                assertThat(blob.read(0, length)).isEqualTo(ByteBuffer.wrap(bytes));
            }
            store.delete(key);
        }
        assertThat(store.list("segments/p/ranges/")).isEmpty();
    }

    @Test
    void aFolderListsItsOwnBlobsUntilTheyAreDeleted() {
        assertThat(store.list("segments/p/list/")).isEmpty();
        store.put("segments/p/list/a", new byte[1]);
        store.put("segments/p/list/deeper/b", new byte[2]);
        store.put("segments/p/listing/c", new byte[3]);
        store.put("dictionaries/1/0/log", new byte[4]);

        assertThat(store.list("segments/p/list/"))
                .containsExactlyInAnyOrder(
                        new BlobStore.Entry("segments/p/list/a", 1),
                        new BlobStore.Entry("segments/p/list/deeper/b", 2));
        assertThat(store.list("dictionaries/")).containsExactly(new BlobStore.Entry("dictionaries/1/0/log", 4));

        store.delete("segments/p/list/a");
        store.delete("segments/p/list/a");
        store.delete("segments/unknown/cube/a");
        assertThat(store.list("segments/"))
                .map(BlobStore.Entry::key)
                .contains("segments/p/list/deeper/b", "segments/p/listing/c")
                .doesNotContain("segments/p/list/a");
    }

    @Test
    void aMissingBlobIsUnavailable() {
        store.put("segments/p/missing/gone", new byte[10]);
        store.delete("segments/p/missing/gone");
        for (String key : List.of("segments/p/missing/gone", "segments/unknown/cube/a")) {
            for (Runnable read : List.<Runnable>of(
                    () -> store.open(key), () -> store.openCached(key, 10).read(0, 10))) {
                assertThatThrownBy(read::run)
                        .isInstanceOfSatisfying(
                                TesseraException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE))
                        .hasMessageStartingWith("Cannot read")
                        .hasMessageNotContaining("\n");
            }
        }
    }

    @Test
    void anotherInstallationSeesAndDeletesNothing() {
        store.put("segments/p/shared/a", new byte[1]);
        try (Stores other = settings.open("other")) {
            assertThat(other.list("segments/")).isEmpty();
            other.delete("segments/p/shared/a");
        }
        assertThat(store.open("segments/p/shared/a").length()).isOne();
    }
}
