package dev.tessera.query.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.cubing.SegmentBuilder;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.core.segment.Blob;
import dev.tessera.core.segment.CuboidScan;
import dev.tessera.core.segment.IdFilter;
import dev.tessera.core.segment.Part;
import dev.tessera.core.source.TableStatistics;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScanStatisticsTest {
    private static final int ROWS = 50_000;

    @Test
    void keysAddUpOverPartsAndSkewShowsInTheSample() {
        TableStatistics statistics = ScanStatistics.of(List.of(part(0), part(ROWS)), 2 * ROWS, 2, 0);

        assertThat(statistics.matchingRows()).isBetween(89_000L, 91_000L);
        assertThat(statistics.columns())
                .map(TableStatistics.ColumnStatistics::distinctValues)
                .containsExactly(2L * ROWS, 2L);
    }

    /** Unique keys, and a filter on one of two values that nine rows in ten have. */
    private static PartScan part(long firstKey) {
        List<Dimension> dimensions = Stream.of("id", "kind")
                .map(name -> new Dimension(
                        name, new Expr.Column(name, DataType.BIGINT), Dimension.Kind.PLAIN, List.of(), name))
                .toList();
        SegmentBuilder builder =
                new SegmentBuilder(new Layout(Layout.Role.DETAIL, dimensions, List.of(Measure.ROW_COUNT)));
        builder.add(new ColumnBatch(
                List.of(
                        LongVector.of(
                                DataType.BIGINT,
                                LongStream.range(firstKey, firstKey + ROWS).toArray()),
                        LongVector.of(
                                DataType.BIGINT,
                                LongStream.range(0, ROWS)
                                        .map(row -> row % 10 / 9)
                                        .toArray()),
                        LongVector.filled(DataType.BIGINT, 1, ROWS)),
                ROWS));
        Part part = new Part("part", Blob.of(builder.build()));
        List<IdFilter> filters = List.of(new IdFilter(1, BitSet.valueOf(new long[] {1})));
        int[] columns = {0, 1};
        CuboidScan scan = part.scan(filters, columns, new int[0]);
        return new PartScan(part, scan, scan.blocks(), columns, new int[0], filters);
    }
}
