package dev.tessera.coordinator.health;

import dev.tessera.coordinator.storage.Storage;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Slice;
import dev.tessera.store.blob.BlobStore;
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
final class LostFiles {
    private static final Logger LOG = LoggerFactory.getLogger(LostFiles.class);

    private final Storage storage;

    /** By cube id. */
    private volatile Map<String, Loss> losses = Map.of();

    record Loss(String segmentId, TimeRange range, String reason) {}

    LostFiles(Storage storage) {
        this.storage = storage;
    }

    /** The first that the last search found, unless its segment has been replaced since. */
    Optional<Loss> of(CubeState cube) {
        return Optional.ofNullable(losses.get(cube.id()))
                .filter(loss -> cube.timeline().visible().stream()
                        .anyMatch(slice -> slice.segment().id().equals(loss.segmentId())));
    }

    void search() {
        Set<String> listed = new HashSet<>();
        for (String folder : storage.blobs().everywhere(BlobStore.PARTS)) {
            try {
                storage.blobs().list(folder).forEach(file -> listed.add(file.key()));
            } catch (TesseraException e) {
                LOG.debug("The files in {} will be tried one by one", folder, e);
            }
        }
        Map<String, Loss> found = new HashMap<>();
        for (CubeState cube : storage.catalog().cubes()) {
            try (FilePins.Pin lease = storage.leases().hold()) {
                storage.catalog()
                        .findById(cube.id())
                        .flatMap(leased -> firstLoss(leased, listed))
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
                        .forEach(part -> storage.blobs().open(part.key()));
            } catch (TesseraException e) {
                return Optional.of(new Loss(slice.segment().id(), slice.span(), e.getMessage()));
            }
        }
        return Optional.empty();
    }
}
