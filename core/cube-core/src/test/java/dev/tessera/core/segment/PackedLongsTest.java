package dev.tessera.core.segment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PackedLongsTest {
    @Test
    void anyRowsOfAnySequenceReadBack() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 2000; trial++) {
            int width = random.nextInt(65);
            long base = random.nextLong();
            int skew = trial % 3 * 4;
            long[] values = random.longs(random.nextInt(trial % 20 == 0 ? 9000 : 200))
                    .map(value -> width == 0
                            ? base
                            : base
                                    + (value
                                            >>> (64 - width)
                                            >>> Math.min(skew, Long.numberOfLeadingZeros(random.nextLong()) * 3)
                                            >>> (random.nextInt(9) == 0 ? 0 : skew)))
                    .toArray();
            ChunkWriter out = new ChunkWriter();
            PackedLongs.write(out, values, 0, values.length, random.nextBoolean());
            out.putNumber(base);
            MemorySpool spool = new MemorySpool();
            ChunkReader in = new ChunkReader("test", spool, out.flushChunk(spool));

            int from = random.nextInt(values.length + 1);
            int to = random.nextInt(from, values.length + 1);
            int[] rows = IntStream.range(from, to)
                    .filter(row -> width % 2 == 0 || random.nextBoolean())
                    .toArray();
            RowSelection pick =
                    rows.length == 0 ? RowSelection.stretch(from, from) : RowSelection.of(rows, rows.length);
            assertThat(PackedLongs.read(in, values.length, pick))
                    .isEqualTo(Arrays.stream(rows).mapToLong(row -> values[row]).toArray());
            assertThat(in.number()).isEqualTo(base);
        }
    }

    @Test
    void anOutlierWidensOnlyItsFrame() {
        long[] values = new long[4096];
        values[1000] = Long.MAX_VALUE;
        ChunkWriter out = new ChunkWriter();
        PackedLongs.write(out, values);
        assertThat(out.endChunk()).isLessThan(600);
    }

    @Test
    void aTightSequenceOfSkewedValuesIsSmaller() {
        long[] values = new SplittableRandom(2)
                .longs(4096)
                .map(bits -> bits % 16 == 0 ? bits >>> 54 : bits >>> 61)
                .toArray();
        ChunkWriter out = new ChunkWriter();
        PackedLongs.write(out, values);
        int plain = out.endChunk();
        PackedLongs.write(out, values, 0, values.length, true);
        assertThat(out.endChunk()).isLessThan(plain / 2);
    }

    @Test
    void idsAreUnpackedAndSearchedAsTheyWereWritten() {
        SplittableRandom random = new SplittableRandom(3);
        for (int trial = 0; trial < 4000; trial++) {
            int width = random.nextInt(31);
            int base = random.nextInt(1000);
            int skew = trial % 3 * 3;
            long[] values = random.longs(random.nextInt(1, trial % 20 == 0 ? 4097 : 300), 0, 1L << width)
                    .map(value -> base + (value >>> (random.nextInt(12) == 0 ? 0 : skew)))
                    .toArray();
            if (trial % 5 == 0) {
                Arrays.sort(values);
            }
            int[] wanted = random.ints(random.nextInt(5), 0, values.length)
                    .map(row -> (int) values[row] + (row % 7 == 0 ? 1 : 0))
                    .toArray();
            int from = random.nextInt(values.length);
            int to = random.nextInt(from, values.length) + 1;
            ChunkWriter out = new ChunkWriter();
            PackedLongs.write(out, values, 0, values.length, random.nextBoolean());
            MemorySpool spool = new MemorySpool();
            Extent chunk = out.flushChunk(spool);
            ChunkReader in = new ChunkReader("test", spool, chunk);

            int[] picked = IntStream.range(from, to)
                    .filter(row -> row == from || skew == 0 || row % 3 > 0)
                    .toArray();
            assertThat(PackedLongs.readIds(
                            new ChunkReader("test", spool, chunk),
                            values.length,
                            RowSelection.of(picked, picked.length)))
                    .isEqualTo(
                            Arrays.stream(picked).map(row -> (int) values[row]).toArray());

            RowSelection found = PackedLongs.find(in, values.length, RowSelection.stretch(from, to), wanted);

            assertThat(rowsOf(found))
                    .isEqualTo(IntStream.range(from, to)
                            .filter(row -> Arrays.stream(wanted).anyMatch(id -> id == values[row]))
                            .toArray());
        }
    }

    private static int[] rowsOf(@Nullable RowSelection pick) {
        if (pick == null) {
            return new int[0];
        }
        return pick.rows() == null ? Rows.range(pick.from(), pick.to()) : Arrays.copyOf(pick.rows(), pick.count());
    }
}
