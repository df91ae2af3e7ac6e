package dev.tessera.core.segment;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a cuboid's blocks lie and what they hold, as one sequence of {@link PackedLongs} for each fact: rows, offset,
 * each dimension's least and greatest id, and where each column's chunk ends, counted from the offset.
 */
record BlockIndex(long[][] facts, int dimensions) {
    private static int factCount(int dimensions, int measures) {
        return 2 + 3 * dimensions + measures;
    }

    static BlockIndex read(ChunkReader in, int dimensions, int measures) {
        int blocks = in.count();
        long[][] facts = new long[factCount(dimensions, measures)][];
        Arrays.setAll(facts, fact -> PackedLongs.read(in, blocks));
        return new BlockIndex(facts, dimensions);
    }

    /** Takes the columns of each block in turn. */
    static final class Builder {
        private final int dimensions;
        private final List<long[]> blocks = new ArrayList<>();
        private long[] facts;
        private int column;
        private long length;

        Builder(int dimensions, int measures) {
            this.dimensions = dimensions;
            this.facts = new long[factCount(dimensions, measures)];
        }

        void addIds(int bytes, int min, int max) {
            facts[2 + 2 * column] = min;
            facts[3 + 2 * column] = max;
            addStates(bytes);
        }

        void addStates(int bytes) {
            length += bytes;
            facts[2 + 2 * dimensions + column++] = length;
        }

        void endBlock(int rows, long offset) {
            facts[0] = rows;
            facts[1] = offset;
            blocks.add(facts);
            facts = new long[facts.length];
            column = 0;
            length = 0;
        }

        void write(ChunkWriter out) {
            out.putNumber(blocks.size());
            IntStream.range(0, facts.length)
                    .forEach(fact -> PackedLongs.write(
                            out, blocks.stream().mapToLong(block -> block[fact]).toArray()));
        }
    }

    int blocks() {
        return facts[0].length;
    }

    int rows(int block) {
        return (int) facts[0][block];
    }

    int minId(int block, int column) {
        return (int) facts[2 + 2 * column][block];
    }

    int maxId(int block, int column) {
        return (int) facts[3 + 2 * column][block];
    }

    /** Columns are numbered through the dimensions and on through the measures. */
    Extent extent(int block, int column) {
        int fact = 2 + 2 * dimensions + column;
        long start = column == 0 ? 0 : facts[fact - 1][block];
        return new Extent(facts[1][block] + start, (int) (facts[fact][block] - start));
    }
}
