package dev.tessera.core.segment;

import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of the rows of a cuboid that pass filters. Blocks are skipped by their least and greatest ids, and
 * within a block only the rows that still match are decoded. Threads may read blocks at the same time.
 */
public final class CuboidScan {
    private final Cuboid cuboid;
    private final List<IdFilter> filters = new ArrayList<>();
    private final List<IdMatcher> matchers = new ArrayList<>();
    private final int[] dimensions;
    private final int[] measures;
    private boolean impossible;

    /** Dimensions and measures are numbered as in the cuboid's schema, and come out in the order given. */
    public CuboidScan(Cuboid cuboid, List<IdFilter> filters, int[] dimensions, int[] measures) {
        this.cuboid = cuboid;
        this.dimensions = dimensions;
        this.measures = measures;
        filters.forEach(this::addFilter);
        // Leading dimensions narrow the rows most cheaply.
        this.filters.sort(Comparator.comparingInt(IdFilter::dimension));
        this.filters.forEach(filter -> matchers.add(new IdMatcher(filter)));
    }

    public Cuboid cuboid() {
        return cuboid;
    }

    /** The blocks that may hold matching rows. */
    public int[] blocks() {
        BlockIndex index = cuboid.index();
        int[] blocks = Rows.range(0, impossible ? 0 : index.blocks());
        int count = blocks.length;
        for (IdFilter filter : filters) {
            int column = cuboid.dimensions().position(filter.dimension());
            int kept = 0;
            for (int i = 0; i < count; i++) {
                int min = index.minId(blocks[i], column);
                int match = min < filter.ids().length() ? filter.ids().nextSetBit(min) : Integer.MAX_VALUE;
                if (match <= index.maxId(blocks[i], column)) {
                    blocks[kept++] = blocks[i];
                }
            }
            count = kept;
        }
        return Arrays.copyOf(blocks, count);
    }

    /** The rows of a block, matching or not. */
    public int rows(int block) {
        return cuboid.index().rows(block);
    }

    /** The stored size of the columns that are read of a block, if any of its rows match. */
    public long bytes(int block) {
        BlockIndex index = cuboid.index();
        long bytes = 0;
        int[] stored = cuboid.dimensions().indexes();
        for (int column = 0; column < stored.length; column++) {
            bytes += reads(stored[column]) ? index.extent(block, column).length() : 0;
        }
        for (int measure : measures) {
            bytes += index.extent(block, cuboid.column(measure)).length();
        }
        return bytes;
    }

    /** The matching rows of one of {@link #blocks}, in stored order; null if there are none. */
    public @Nullable Cells read(int block) {
        RowSelection selection = RowSelection.stretch(0, rows(block));
        for (IdMatcher matcher : matchers) {
            selection = matcher.narrow(cuboid, block, selection);
            if (selection == null) {
                return null;
            }
        }
        return decode(block, selection);
    }

    /** All matching rows, a block at a time. */
    public Iterator<Cells> iterator() {
        return Arrays.stream(blocks())
                .mapToObj(this::read)
                .filter(Objects::nonNull)
                .iterator();
    }

    private boolean reads(int stored) {
        for (int dimension : dimensions) {
            PartSchema.Derivation derivation =
                    cuboid.schema().dimensions().get(dimension).derivation();
            if (stored == (derivation == null ? dimension : derivation.host())) {
                return true;
            }
        }
        for (IdFilter filter : filters) {
            if (stored == filter.dimension()) {
                return true;
            }
        }
        return false;
    }

    private Cells decode(int block, RowSelection selection) {
        int[][] ids = new int[dimensions.length][];
        Arrays.setAll(ids, column -> cuboid.ids(block, dimensions[column], selection));
        List<Vector> states = new ArrayList<>(measures.length);
        for (int measure : measures) {
            states.add(cuboid.states(block, measure, selection));
        }
        return new Cells(ids, states, selection.count());
    }

    private void addFilter(IdFilter filter) {
        PartSchema.StoredDimension dimension = cuboid.schema().dimensions().get(filter.dimension());
        PartSchema.Derivation derivation = dimension.derivation();
        if (filter.ids().isEmpty()) {
            impossible = true;
        } else if (derivation != null) {
            BitSet hosts = new BitSet();
            IntStream.range(0, derivation.ids().length)
                    .filter(host -> filter.ids().get(derivation.ids()[host]))
                    .forEach(hosts::set);
            addFilter(new IdFilter(derivation.host(), hosts));
        } else if (filter.ids().nextClearBit(0) < dimension.cardinality()) {
            filters.add(filter);
        }
    }
}
