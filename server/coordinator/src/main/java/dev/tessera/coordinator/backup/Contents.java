package dev.tessera.coordinator.backup;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.store.Json;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.dictionary.DictionaryLog;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a catalog needs from the stores.
 *
 * @param keys of its parts, lookup snapshots and dictionary files, in order
 */
record Contents(List<CubeState> cubes, Set<String> keys) {
    static Contents of(Database database, Json json, Clock clock) {
        Catalog catalog = new Catalog(database, json, clock);
        Set<String> keys = new TreeSet<>(database.read(DictionaryLog::storedKeys));
        catalog.cubes().stream()
                .flatMap(cube -> Commit.keys(cube.timeline().segments(), cube.lookups()))
                .forEach(keys::add);
        catalog.inlineKeys().forEach(keys::remove);
        return new Contents(catalog.cubes(), keys);
    }

    /** Those that hold a file, and those that a cube asks for. */
    Set<String> stores() {
        return Stream.concat(
                        keys.stream().map(Stores::storeOf),
                        cubes.stream()
                                .flatMap(cube -> Stream.ofNullable(
                                        cube.model().lifecycle().store())))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
