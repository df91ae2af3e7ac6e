package dev.tessera.merge;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.store.catalog.Catalog;
import java.util.ArrayList;
import java.util.List;

/**
 * The versions at which running builds began. Stream data from before such a cut will be replaced and data from after it
 * will be late, so the two must not be merged meanwhile.
 */
public final class AppendBoundaries {
    private final Catalog catalog;
    private final List<Boundary> open = new ArrayList<>();

    /** A cube and its open cuts, as of one moment. */
    record View(CubeState cube, List<Long> cuts) {}

    public final class Boundary implements AutoCloseable {
        private final CubeState cube;

        private Boundary(CubeState cube) {
            this.cube = cube;
        }

        public long version() {
            return cube.version();
        }

        @Override
        public void close() {
            synchronized (AppendBoundaries.this) {
                open.remove(this);
            }
        }
    }

    public AppendBoundaries(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Cuts at the cube's present version, until closed. */
    public synchronized Boundary open(String cubeId) {
        Boundary cut = new Boundary(catalog.byId(cubeId));
        open.add(cut);
        return cut;
    }

    synchronized View view(String cubeId) {
        return new View(
                catalog.byId(cubeId),
                open.stream()
                        .filter(cut -> cut.cube.id().equals(cubeId))
                        .map(Boundary::version)
                        .toList());
    }
}
