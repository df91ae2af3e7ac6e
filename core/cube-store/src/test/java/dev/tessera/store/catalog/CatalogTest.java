package dev.tessera.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Layout;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Slice;
import dev.tessera.store.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTest {
    private Supplier<Database> opener;
    private Database database;
    private Catalog catalog;
    private String cubeId;

    /** Makes an empty database, and returns a way to open it again and again. */
    Supplier<Database> newDatabase(Path folder) throws IOException {
        Path file = Files.createDirectory(folder.resolve("a b?c")).resolve("catalog.db");
        return () -> Database.sqlite(file);
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        opener = newDatabase(folder);
        reopen();
        cubeId = catalog.create(Cubes.model("sales")).id();
    }

    @AfterEach
    void close() {
        if (database != null) {
            database.close();
        }
    }

    @Test
    void everythingCommittedIsThereAfterARestart() {
        Segment segment = Cubes.segment(new PartRef("small", Layout.Role.AGGREGATES, true, 3, 1));
        CubeState before =
                catalog.commit(Commit.append(cubeId, List.of(segment), Map.of("small", new byte[] {1, 0, 3})));
        database.close();
        reopen();

        CubeState after = catalog.named("SALES");
        assertThat(after.model()).isEqualTo(Cubes.model("sales"));
        assertThat(after.version()).isEqualTo(before.version());
        assertThat(after.timeline().segments()).isEqualTo(before.timeline().segments());
        assertThat(catalog.inlinePart("small")).hasValue(new byte[] {1, 0, 3});
    }

    @Test
    void ofTwoChangesToTheSameInputOnlyOneIsMade() {
        List<Slice> input = catalog.commit(add("first")).timeline().visible();
        catalog.commit(add("appended"));
        catalog.commit(Commit.replace(cubeId, input, add("winner").added()));

        assertFails(Commit.replace(cubeId, input, add("loser").added()), (transaction, cube) -> {}, ErrorCode.CONFLICT);
        assertThat(catalog.unreferenced(List.of("first", "appended", "winner", "loser")))
                .containsExactlyInAnyOrder("first", "loser");
    }

    @Test
    void aFileThatCollectionHasClaimedCannotBeCommitted() {
        catalog.commit(add("kept"));
        catalog.takePublished();
        assertThat(catalog.tombstone(List.of("kept", "slow"))).containsExactly("slow");
        assertFails(add("slow"), (transaction, cube) -> {}, ErrorCode.CONFLICT);
    }

    @Test
    void afterAnUnknownOutcomeTheDatabaseDecides() {
        assertFails(
                add("undone"),
                (transaction, cube) -> transaction.execute("INSERT INTO nowhere VALUES (1)"),
                ErrorCode.UNAVAILABLE);
        assertThat(catalog.byId(cubeId).timeline().segments()).isEmpty();

        // To this catalog, another's commit looks like one of its own whose reply was lost.
        new Catalog(database, new Json(), Clock.systemUTC()).commit(add("done"));
        assertFails(add("stale"), (transaction, cube) -> {}, ErrorCode.UNAVAILABLE);
        assertThat(catalog.tombstone(List.of("done"))).isEmpty();
        assertThat(catalog.commit(add("next")).timeline().segments()).hasSize(2);
    }

    @Test
    void aSnapshotSeesOneMomentAndHoldsUpNoWriter() {
        Function<Handle, Integer> segments = handle ->
                handle.select("SELECT COUNT(*) FROM segment").mapTo(int.class).one();
        List<Integer> seen = database.snapshot(handle -> {
            int before = segments.apply(handle);
            CompletableFuture.runAsync(() -> catalog.commit(add("meanwhile"))).join();
            return List.of(before, segments.apply(handle));
        });

        assertThat(seen).containsExactly(0, 0);
        assertThat(database.read(segments)).isOne();
    }

    @Test
    void textWithNulIsStoredAndLookedUp() {
        database.write(handle ->
                handle.execute("INSERT INTO audit VALUES (1, ?, ?)", "a\0b", new Json().text(List.of("c\0d"))));

        String body = database.read(handle -> handle.select("SELECT body FROM audit WHERE project = ?", "a\0b")
                .mapTo(String.class)
                .one());
        assertThat(new Json().read(body, String[].class)).containsExactly("c\0d");
    }

    private void assertFails(Commit commit, BiConsumer<Handle, CubeState> extraWork, ErrorCode code) {
        assertThatThrownBy(() -> catalog.commit(commit, extraWork))
                .isInstanceOfSatisfying(
                        TesseraException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    private void reopen() {
        database = opener.get();
        catalog = new Catalog(database, new Json(), Clock.systemUTC());
    }

    private Commit add(String key) {
        return Commit.append(cubeId, List.of(Cubes.segment(Cubes.file(key))), Map.of());
    }
}
