package dev.tessera.core.cubing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.aggregate.AggregateDefinitions;
import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.core.segment.Blob;
import dev.tessera.core.segment.Cuboid;
import dev.tessera.core.segment.CuboidScan;
import dev.tessera.core.segment.IdFilter;
import dev.tessera.core.segment.Part;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Random rows for a layout, and their aggregates worked out the plain way. */
final class TestRows {
    static final List<StoredAggregate> KINDS = List.of(
            AggregateDefinitions.COUNT,
            AggregateDefinitions.SUM,
            AggregateDefinitions.MAX,
            AggregateDefinitions.COUNT_DISTINCT);

    private TestRows() {}

    /** Each row is its dimensions' values and then the one value that all measures take. */
    static Part part(Layout layout, List<Long[]> rows) {
        SegmentBuilder builder = new SegmentBuilder(layout);
        int dimensions = layout.dimensions().size();
        List<Vector> columns = new ArrayList<>();
        IntStream.range(0, dimensions).forEach(column -> columns.add(column(rows, column)));
        layout.measures().forEach(measure -> columns.add(measure.function().lift(List.of(column(rows, dimensions)))));
        builder.add(new ColumnBatch(columns, rows.size()));
        return new Part("test", Blob.of(builder.build()));
    }

    static Layout layout(List<Dimension> dimensions) {
        Expr value = new Expr.Column("t.value", DataType.BIGINT);
        return new Layout(
                Layout.Role.AGGREGATES,
                dimensions,
                KINDS.stream()
                        .map(kind -> new Measure(kind.name(), kind, List.of(value), null, kind.name()))
                        .toList());
    }

    static Dimension dimension(String name, Dimension.Kind kind, String... hosts) {
        return new Dimension(name, new Expr.Column("t." + name, DataType.BIGINT), kind, List.of(hosts), name);
    }

    static List<Dimension> plainDimensions(int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> dimension("d" + index, Dimension.Kind.PLAIN))
                .toList();
    }

    static Map<List<Object>, List<Object>> expected(List<Long[]> rows, Cuboid cuboid) {
        Map<List<Object>, List<Long>> groups = new HashMap<>();
        for (Long[] row : rows) {
            List<Object> key = Arrays.stream(cuboid.dimensions().indexes())
                    .<Object>mapToObj(dimension -> row[dimension])
                    .toList();
            groups.computeIfAbsent(key, added -> new ArrayList<>()).add(row[row.length - 1]);
        }
        Map<List<Object>, List<Object>> totals = new HashMap<>();
        groups.forEach((key, all) -> {
            List<Long> values = all.stream().filter(Objects::nonNull).toList();
            List<Object> measures = Arrays.asList(
                    (long) values.size(),
                    values.stream().reduce(Long::sum).orElse(null),
                    values.stream().reduce(Long::max).orElse(null),
                    values.stream().distinct().count());
            totals.put(
                    key,
                    Arrays.stream(cuboid.measures()).mapToObj(measures::get).toList());
        });
        return totals;
    }

    /** Fails if a key comes twice or out of order. */
    static Map<List<Object>, List<Object>> stored(Part part, Cuboid cuboid, List<IdFilter> filters) {
        int[] dimensions = cuboid.dimensions().indexes();
        Map<List<Object>, List<Object>> totals = new HashMap<>();
        List<int[]> keys = new ArrayList<>();
        new CuboidScan(cuboid, filters, dimensions, cuboid.measures())
                .iterator()
                .forEachRemaining(cells -> {
                    List<Vector> values =
                            part.batch(dimensions, cells).columns().subList(0, dimensions.length);
                    List<Vector> results = IntStream.range(0, cuboid.measures().length)
                            .mapToObj(measure -> part.schema()
                                    .functions()
                                    .get(cuboid.measures()[measure])
                                    .finish(cells.states().get(measure)))
                            .toList();
                    IntStream.range(0, cells.rows()).forEach(row -> {
                        keys.add(Arrays.stream(cells.ids())
                                .mapToInt(ids -> ids[row])
                                .toArray());
                        totals.put(
                                values.stream().map(column -> column.value(row)).toList(),
                                results.stream()
                                        .map(column -> column.value(row))
                                        .toList());
                    });
                });
        assertThat(keys).hasSize(totals.size()).isSortedAccordingTo(Arrays::compare);
        return totals;
    }

    private static Vector column(List<Long[]> rows, int column) {
        VectorBuilder values = new VectorBuilder(DataType.BIGINT, rows.size());
        rows.forEach(row -> values.appendValue(row[column]));
        return values.build();
    }
}
