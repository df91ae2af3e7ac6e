package dev.tessera.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.store.Json;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.blob.LocalBlobStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreMarksTest {
    @TempDir
    Path folder;

    private final class Server implements AutoCloseable {
        final Database database;
        final Catalog catalog;
        final LocalBlobStore blobs;
        final StoreMarks marks;

        Server(String home, String store) throws IOException {
            database = Database.sqlite(
                    Files.createDirectories(folder.resolve(home)).resolve("catalog.db"));
            catalog = new Catalog(database, new Json(), Clock.systemUTC());
            blobs = new LocalBlobStore(folder.resolve(store));
            marks = new StoreMarks(database, catalog, blobs, Stores.DEFAULT, folder.resolve(store));
            marks.update();
        }

        void commit() {
            String cube = catalog.find("c")
                    .orElseGet(() -> catalog.create(Cubes.model("c")))
                    .id();
            catalog.commit(Commit.append(
                    cube, List.of(Cubes.segment(Cubes.file(UUID.randomUUID().toString()))), Map.of()));
            marks.update();
        }

        void assertShared() {
            assertThatThrownBy(marks::requireUnshared)
                    .hasMessageContainingAll("store default", "gc --claim", "restore");
            marks.update();
        }

        @Override
        public void close() {
            database.close();
        }
    }

    @Test
    void aCatalogKeepsOneMarkThroughRestartsAndNoneOnceItIsEmpty() throws IOException {
        runOnce("home", "shared");
        runOnce("home", "shared");
        try (Server server = new Server("home", "shared")) {
            server.marks.requireUnshared();
            assertThat(server.blobs.list("")).hasSize(1);
            server.catalog.drop(server.catalog.named("c").id());
            server.marks.requireUnshared();
            assertThat(server.blobs.list("")).isEmpty();
        }
    }

    @Test
    void aCopyAndItsOriginalBothStopDeletingUntilOneClaimsTheStoreAndTheOtherHasGone() throws IOException {
        runOnce("home", "shared");
        copy("home", "copy");
        try (Server copy = new Server("copy", "shared")) {
            copy.assertShared();
            try (Server original = new Server("home", "shared")) {
                original.assertShared();
                copy.marks.claim();
                original.assertShared();
                copy.assertShared();
            }
            copy.marks.claim();
            copy.marks.requireUnshared();
            assertThat(copy.marks.problem()).isEmpty();
        }
    }

    @Test
    void aCatalogFromEarlierInTheSameRunDeletesNothingWhenItIsPutBack() throws IOException {
        Path saved = folder.resolve("saved.db");
        try (Server server = new Server("home", "home/store")) {
            server.commit();
            server.database.execute("VACUUM INTO ?", saved.toString());
            server.commit();
        }
        Files.write(folder.resolve("home/catalog.db"), Files.readAllBytes(saved));
        try (Server older = new Server("home", "home/store")) {
            older.commit();
            older.commit();
            older.assertShared();
        }
    }

    @Test
    void aHomeThatIsCopiedWithItsStoreIsOnItsOwnButNotIfItUsesTheOriginalsStore() throws IOException {
        runOnce("home", "home/store");
        copy("home", "whole");
        copy("home", "pointing");
        runOnce("whole", "whole/store");
        runOnce("home", "home/store");
        try (Server pointing = new Server("pointing", "home/store")) {
            pointing.assertShared();
        }
    }

    /** Fails if the server may not delete. */
    private void runOnce(String home, String store) throws IOException {
        try (Server server = new Server(home, store)) {
            server.commit();
            server.marks.requireUnshared();
        }
    }

    private void copy(String from, String to) throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve(from))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(to).resolve(folder.resolve(from).relativize(file)));
            }
        }
    }
}
