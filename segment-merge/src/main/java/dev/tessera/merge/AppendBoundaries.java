package dev.tessera.merge;

import dev.tessera.core.timeline.CubeState;
import dev.tessera.store.catalog.Catalog;
import java.util.ArrayList;
import java.util.List;

/**
 * The versions at which running builds began. Stream data from before such a boundary will be replaced and data from after it
 * will be late, so the two must not be merged meanwhile.
 */
public final class AppendBoundaries {
    private final Catalog catalog;
    private final List<Boundary> open = new ArrayList<>();

    /** A cube and its open boundaries, as of one moment. */
    record View(CubeState cube, List<Long> boundaries) {}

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

    /** Sets a boundary at the cube's present version, until closed. */
    public synchronized Boundary open(String cubeId) {
        Boundary boundary = new Boundary(catalog.byId(cubeId));
        open.add(boundary);
        return boundary;
    }

    synchronized View view(String cubeId) {
        return new View(
                catalog.byId(cubeId),
                open.stream()
                        .filter(boundary -> boundary.cube.id().equals(cubeId))
                        .map(Boundary::version)
                        .toList());
    }
}
