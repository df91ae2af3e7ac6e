package dev.tessera.coordinator.health;

import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Slice;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.FilePins;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the visible files that their stores lack, before a query does. That takes a listing of every store, so it is done
 * in the background and a health check only reads the outcome. Safe for many threads.
 */
public final class LostFiles {
    private static final Logger LOG = LoggerFactory.getLogger(LostFiles.class);

    private final Catalog catalog;
    private final Stores stores;

    /** By cube id. */
    private volatile Map<String, Loss> losses = Map.of();

    record Loss(String segmentId, TimeRange range, String reason) {}

    public LostFiles(Catalog catalog, Stores stores) {
        this.catalog = catalog;
        this.stores = stores;
    }

    /** The first that the last search found, unless its segment has been replaced since. */
    Optional<Loss> of(CubeState cube) {
        return Optional.ofNullable(losses.get(cube.id()))
                .filter(loss -> cube.timeline().visible().stream()
                        .anyMatch(slice -> slice.segment().id().equals(loss.segmentId())));
    }

    public void search() {
        Set<String> listed = new HashSet<>();
        for (String folder : stores.everywhere(BlobStore.PARTS)) {
            try {
                stores.list(folder).forEach(file -> listed.add(file.key()));
            } catch (TesseraException e) {
                LOG.debug("The files in {} will be tried one by one", folder, e);
            }
        }
        Map<String, Loss> found = new HashMap<>();
        for (CubeState cube : catalog.cubes()) {
            try (FilePins.Pin pin = catalog.pinFiles()) {
                catalog.findById(cube.id())
                        .flatMap(pinned -> firstLoss(pinned, listed))
                        .ifPresent(loss -> found.put(cube.id(), loss));
            }
        }
        losses = found;
    }

    /** A file that was not listed may just be new, so it is opened. */
    private Optional<Loss> firstLoss(CubeState cube, Set<String> listed) {
        for (Slice slice : cube.timeline().visible()) {
            try {
                slice.segment().parts().stream()
                        .filter(part -> !part.inline() && !listed.contains(part.key()))
                        .forEach(part -> stores.open(part.key()));
            } catch (TesseraException e) {
                return Optional.of(new Loss(slice.segment().id(), slice.span(), e.getMessage()));
            }
        }
        return Optional.empty();
    }
}
