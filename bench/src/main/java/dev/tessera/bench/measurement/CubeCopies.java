package dev.tessera.bench.measurement;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.store.Json;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Commit;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Installation;
import dev.tessera.store.part.PartUploader;
import dev.tessera.store.stream.StreamTables;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Fills a stopped installation with copies of its one cube, files and all, far sooner than builds would. */
final class CubeCopies {
    private CubeCopies() {}

    /** Ends the names of a copy and of its table. The original is number 0. */
    static String suffix(int number) {
        return "_copy%04d".formatted(number);
    }

    /** The copies' streams are stopped. Returns the number of segments in the catalog. */
    static long fill(Deployment deployment, int cubes) {
        Json json = new Json();
        try (Database database = deployment.openCatalog();
                Stores store = StoreSettings.in(deployment.store()).open(Installation.id(database))) {
            Catalog catalog = new Catalog(database, json, Clock.systemUTC());
            CubeState original = catalog.cubes().get(0);
            for (int number = 1; number < cubes; number++) {
                CubeState copy = catalog.create(
                        json.read(json.text(original.model()).replace(suffix(0), suffix(number)), CubeModel.class));
                PartUploader uploader = new PartUploader(store, copy.model());
                List<Segment> segments = original.timeline().segments().stream()
                        .map(segment -> Segment.create(
                                false,
                                segment.portions().stream()
                                        .map(portion -> Portion.unpublished(
                                                portion.period(), portion.origin(), portion.rows(), portion.misses()))
                                        .toList(),
                                segment.parts().stream()
                                        .map(part -> uploader.put(part.role(), bytes(store, part)))
                                        .toList(),
                                Set.of()))
                        .toList();
                catalog.commit(
                        Commit.append(copy.id(), segments, Map.of()),
                        (transaction, before) ->
                                new StreamTables(transaction, copy.id()).enter(StreamState.STOPPED, null));
            }
            return catalog.cubes().stream()
                    .mapToLong(cube -> cube.timeline().segments().size())
                    .sum();
        }
    }

    private static byte[] bytes(Stores store, PartRef part) {
        byte[] bytes = new byte[Math.toIntExact(part.bytes())];
        store.open(part.key()).read(0, bytes.length).get(bytes);
        return bytes;
    }
}
