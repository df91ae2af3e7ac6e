package dev.tessera.store.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Workload;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Timeline;
import dev.tessera.store.Json;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The cubes and their segments: durable in the database, and held in memory so that reading costs nothing.
 *
 * <p>The commit protocol:
 *
 * <ol>
 *   <li>A writer makes its files durable, under keys never used before. It never deletes one.
 *   <li>One transaction checks that what the commit removes is still there and that no file it names has a tombstone,
 *       takes the cube's next version, and writes the change. Otherwise the commit fails with {@link ErrorCode#CONFLICT}.
 *   <li>If the database fails, the outcome is unknown ({@link ErrorCode#UNAVAILABLE}), and the catalog is read again
 *       before anything else is committed or tombstoned.
 *   <li>Collection gives a file that nothing names a tombstone, and only then deletes it.
 * </ol>
 *
 * <p>Where servers share the database, each change also goes into the {@link Journal}, which the others {@link #follow}.
 */
public final class Catalog {
    /** Longer than any writer may sleep between writing a file and committing it. */
    private static final Duration TOMBSTONE_LIFE = Duration.ofDays(7);

    private final Database database;
    private final CubeTables tables;
    private final Clock clock;
    private final FilePins pins;
    /** Files committed since collection last asked. */
    private final Set<String> published = new HashSet<>();

    private long publishedCount;

    private volatile CubeIndex cubes = CubeIndex.of(Stream.empty());

    /** Set after the cubes, which are therefore never older. */
    private volatile long revision;

    private volatile boolean inDoubt;

    public Catalog(Database database, Json json, Clock clock) {
        this.database = database;
        this.tables = new CubeTables(json);
        this.clock = clock;
        this.pins = new FilePins(this::revision, database.journal()::oldestRead);
        load();
    }

    /** All cubes by name; the same list object until something changes. */
    public List<CubeState> cubes() {
        return index().all();
    }

    public FilePins pins() {
        return pins;
    }

    /** Keeps every file that is read or written from now on from being collected, until the pin is closed. */
    public FilePins.Pin pinFiles() {
        return pins.hold();
    }

    /** That of the latest change in the journal that this copy is known to have. */
    public long revision() {
        return revision;
    }

    public Optional<CubeState> find(String name) {
        return index().named(name);
    }

    public CubeState named(String name) {
        return find(name).orElseThrow(() -> noCube(name));
    }

    public static TesseraException noCube(String name) {
        return new TesseraException(
                ErrorCode.NOT_FOUND, "There is no cube named " + name + "; `tessera cubes` lists them");
    }

    public Optional<CubeState> findById(String id) {
        return index().withId(id);
    }

    public CubeState byId(String id) {
        return findById(id)
                .orElseThrow(() -> new TesseraException(ErrorCode.NOT_FOUND, "The cube has been dropped or rebuilt"));
    }

    public CubeState create(CubeModel model) {
        return create(model, Map.of(), (handle, cube) -> {});
    }

    /**
     * Makes an empty cube, in place of any of that name and all its data. The caller holds a pin on the lookup snapshots.
     *
     * @param extraWork runs in the same transaction, given the new cube
     */
    public synchronized CubeState create(
            CubeModel model, Map<String, PartRef> lookups, BiConsumer<Handle, CubeState> extraWork) {
        Optional<CubeState> old = find(model.name());
        CubeState cube = new CubeState(UUID.randomUUID().toString(), model, 1, 1, Timeline.EMPTY, lookups);
        Commit.keys(List.of(), lookups).forEach(this::notePublished);
        change(old.map(CubeState::id).orElse(null), cube, Change.Cube.between(null, cube), handle -> {
            old.ifPresent(replaced -> tables.delete(handle, replaced));
            tables.insert(handle, cube);
            extraWork.accept(handle, cube);
        });
        return cube;
    }

    public CubeState redefine(String cubeId, CubeModel model, Map<String, PartRef> lookups) {
        return redefine(cubeId, model, lookups, handle -> {});
    }

    /**
     * Changes a cube's model and lookup snapshots, and keeps its data. The caller holds a pin on new snapshots.
     *
     * @param extraWork runs in the same transaction
     */
    public synchronized CubeState redefine(
            String cubeId, CubeModel model, Map<String, PartRef> lookups, Consumer<Handle> extraWork) {
        CubeState before = byId(cubeId);
        checkArgument(before.model().basis().equals(model.basis()), "data on another basis is of no use");
        CubeState after =
                new CubeState(cubeId, model, before.definition() + 1, before.version() + 1, before.timeline(), lookups);
        Commit.keys(List.of(), lookups).forEach(this::notePublished);
        update(before, after, extraWork);
        return after;
    }

    /** Changes only the workload that a cube's cuboids are planned for. */
    public synchronized void tune(String cubeId, Workload workload) {
        CubeState cube = byId(cubeId);
        redefine(cubeId, cube.model().tunedFor(workload), cube.lookups());
    }

    public synchronized void drop(String cubeId) {
        CubeState cube = byId(cubeId);
        change(cubeId, null, null, handle -> tables.delete(handle, cube));
    }

    public CubeState commit(Commit commit) {
        return commit(commit, (handle, before) -> {});
    }

    /**
     * Applies a commit and returns the cube after it.
     *
     * @param extraWork runs in the same transaction, given the cube before the commit, and may throw to refuse it
     */
    public synchronized CubeState commit(Commit commit, BiConsumer<Handle, CubeState> extraWork) {
        CubeState before = byId(commit.cubeId());
        long version = before.version() + 1;
        Instant now = clock.instant();
        List<Segment> added = commit.added().stream()
                .map(segment -> segment.withPortions(segment.portions().stream()
                        .map(portion -> portion.published(version, now))
                        .toList()))
                .toList();
        Timeline timeline = before.timeline()
                .with(commit.removed(), added)
                .orElseThrow(() -> conflict(before, "its segments changed meanwhile"));
        Map<String, PartRef> lookups = new TreeMap<>(before.lookups());
        lookups.putAll(commit.lookups());
        CubeState after = new CubeState(before.id(), before.model(), before.definition(), version, timeline, lookups);
        Commit.keys(added, commit.lookups())
                .filter(key -> !commit.inlineParts().containsKey(key))
                .forEach(this::notePublished);
        update(before, after, handle -> {
            if (Commit.keys(added, commit.lookups())
                    .distinct()
                    .anyMatch(key -> !commit.inlineParts().containsKey(key) && tables.tombstoned(handle, key))) {
                throw conflict(before, "a file that it needs has been collected");
            }
            extraWork.accept(handle, before);
            tables.insertInline(handle, commit.inlineParts());
        });
        return after;
    }

    /** Applies a commit only if the cube, as it is now, passes a test. */
    public synchronized void commitIf(Commit commit, Predicate<CubeState> test) {
        if (test.test(byId(commit.cubeId()))) {
            commit(commit);
        }
    }

    public Optional<byte[]> inlinePart(String key) {
        return database.read(handle -> handle.select("SELECT bytes FROM inline_part WHERE part_key = ?", key)
                .mapTo(byte[].class)
                .findOne());
    }

    public List<String> inlineKeys() {
        return database.read(handle -> handle.select("SELECT part_key FROM inline_part")
                .mapTo(String.class)
                .list());
    }

    /** Those of the keys that no cube names. */
    public synchronized Set<String> unreferenced(Collection<String> keys) {
        Set<String> rest = new HashSet<>(keys);
        cubes().stream()
                .flatMap(cube -> Commit.keys(cube.timeline().segments(), cube.lookups()))
                .forEach(rest::remove);
        return rest;
    }

    /** The keys of the files that commits have named since the last call. */
    public synchronized Set<String> takePublished() {
        Set<String> taken = Set.copyOf(published);
        published.clear();
        return taken;
    }

    /** Goes up whenever a commit names a file. */
    public synchronized long publishedCount() {
        return publishedCount;
    }

    /** Claims and returns those of the keys that no cube has named since {@link #takePublished}. Deletes inline parts. */
    public synchronized Set<String> tombstone(Collection<String> keys) {
        Set<String> claimed = unreferenced(keys);
        claimed.removeAll(published);
        if (!claimed.isEmpty()) {
            database.write(handle -> tables.tombstone(handle, claimed, clock.instant(), TOMBSTONE_LIFE));
        }
        return claimed;
    }

    /** Runs a transaction that may change any table, after which every server reads the whole catalog again. */
    public synchronized void rewrite(Consumer<Handle> work) {
        write(work, Change.EVERYTHING);
        reload();
    }

    /** Takes in another server's changes, by revision. If earlier ones are missing, it reads everything again. */
    public synchronized void follow(NavigableMap<Long, Change> changes) {
        CubeIndex next = index();
        NavigableMap<Long, Change> news = changes.tailMap(revision, false);
        if (news.isEmpty()) {
            return;
        }
        if (news.firstKey() != revision + 1 || news.containsValue(Change.EVERYTHING)) {
            reload();
            return;
        }
        if (news.containsValue(Change.SETTINGS)) {
            database.reloadMirrors();
        }
        for (Change change : news.values()) {
            Change.Cube cube = change.cube();
            next = next.without(change.dropped());
            next = cube == null
                    ? next
                    : next.with(cube.applyTo(next.withId(cube.id()).orElse(null)));
        }
        publish(next, news.lastKey());
    }

    /** Reads everything again. */
    public synchronized void reload() {
        inDoubt = true;
        settle();
    }

    private void notePublished(String key) {
        published.add(key);
        publishedCount++;
    }

    private CubeIndex index() {
        if (inDoubt) {
            settle();
        }
        return cubes;
    }

    private void update(CubeState before, CubeState after, Consumer<Handle> work) {
        Change.Cube difference = Change.Cube.between(before, after);
        change(null, after, difference, work.andThen(handle -> tables.update(handle, before, difference)));
    }

    private void change(
            @Nullable String dropped,
            @Nullable CubeState after,
            Change.@Nullable Cube difference,
            Consumer<Handle> work) {
        long made = write(work, new Change(Change.Kind.CUBES, dropped, difference));
        CubeIndex rest = cubes.without(dropped);
        publish(after == null ? rest : rest.with(after), made);
    }

    private long write(Consumer<Handle> work, Change change) {
        AtomicBoolean begun = new AtomicBoolean();
        try {
            return database.transaction(handle -> {
                begun.set(true);
                work.accept(handle);
                return database.journal().append(handle, change);
            });
        } catch (TesseraException e) {
            if (begun.get() && e.code() == ErrorCode.UNAVAILABLE) {
                inDoubt = true;
            }
            throw e;
        }
    }

    private synchronized void settle() {
        if (inDoubt) {
            database.read(handle -> {
                database.journal().awaitWriter(handle);
                return true;
            });
            load();
        }
    }

    private void load() {
        Map.Entry<Long, List<CubeState>> stored =
                database.snapshot(handle -> Map.entry(database.journal().revision(handle), tables.load(handle)));
        database.reloadMirrors();
        publish(CubeIndex.of(stored.getValue().stream()), stored.getKey());
    }

    private void publish(CubeIndex next, long nextRevision) {
        cubes = next;
        revision = nextRevision;
        inDoubt = false;
    }

    private static TesseraException conflict(CubeState cube, String reason) {
        return new TesseraException(
                ErrorCode.CONFLICT, "A change to cube " + cube.name() + " was not made, because " + reason);
    }
}
