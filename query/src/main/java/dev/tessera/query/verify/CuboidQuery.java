package dev.tessera.query.verify;

import com.google.common.collect.Lists;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.Dimension;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Measure;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.model.TimeSpec;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.query.plan.AggregateCall;
import dev.tessera.query.plan.Columns;
import dev.tessera.query.plan.Grouping;
import dev.tessera.query.plan.Plan;
import dev.tessera.query.plan.Relation;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Asks for the cells of some cuboids, period by period, and sums them up. It is a query of the cube's flat table, so the same
 * plan can be answered from the cube or from its sources:
 *
 * <pre>SELECT date_trunc('day', ts), item, city, COUNT(*), SUM(units) FROM sales_cube GROUP BY 1, GROUPING SETS ((item, city), (item))</pre>
 */
final class CuboidQuery {
    private final CubeState cube;
    private final List<List<Dimension>> cuboids;
    private final List<Dimension> dimensions;
    private final List<Measure> measures;
    private final List<TimeRange> periods;

    /** One cuboid in one period. */
    record Key(TimeRange period, List<Dimension> cuboid) {}

    CuboidQuery(CubeState cube, List<List<Dimension>> cuboids, List<Measure> measures, List<TimeRange> periods) {
        this.cube = cube;
        this.cuboids = cuboids;
        this.dimensions = cuboids.stream().flatMap(List::stream).distinct().toList();
        this.measures = measures;
        this.periods = TimeRange.coalesce(periods);
    }

    Plan plan() {
        CubeModel model = cube.model();
        TimeSpec time = model.time();
        List<Expr> keys = new ArrayList<>();
        keys.add(time == null ? Exprs.literal(0) : Exprs.dateTrunc(time.period(), time.column()));
        dimensions.forEach(dimension -> keys.add(dimension.expression()));
        List<Column> columns = new ArrayList<>();
        keys.forEach(key -> columns.add(new Column("key " + columns.size(), key.type())));
        if (cuboids.size() > 1) {
            columns.add(new Column("cuboid", DataType.INT));
        }
        List<List<Integer>> sets = cuboids.stream()
                .map(cuboid -> Columns.concat(
                        List.of(0), Lists.transform(cuboid, dimension -> 1 + dimensions.indexOf(dimension))))
                .toList();
        List<AggregateCall> calls = new ArrayList<>();
        for (Measure measure : measures) {
            calls.add(new AggregateCall(
                    measure.aggregate(),
                    measure.arguments().isEmpty() ? List.of(AggregateCall.ONE) : measure.arguments(),
                    false,
                    List.of(),
                    new Column("measure " + calls.size(), measure.function().resultType())));
        }
        List<Column> read = List.copyOf(Columns.of(Columns.concat(
                keys, calls.stream().flatMap(call -> call.arguments().stream()).toList())));
        // A flat table has at least one column.
        List<Column> all = read.isEmpty() ? List.of(new Column("row", DataType.INT)) : read;
        Relation flat = new Relation(
                model.name(),
                all,
                List.of(new Relation.Cube(cube.id(), model, Exprs.TRUE)),
                read.isEmpty() ? List.of(AggregateCall.ONE) : List.copyOf(read),
                List.of(),
                new Relation.Source(model.project(), model.fact(), model.zone()));
        return new Plan.Aggregate(
                new Plan.Filter(new Plan.Scan(flat, all), time == null ? Exprs.TRUE : inPeriods(time)),
                new Grouping(keys, sets, columns),
                calls);
    }

    /** Takes a batch of the plan's result. */
    void add(ColumnBatch batch, Map<Key, Checksums> sums) {
        List<Vector> columns = batch.columns().stream().map(Vector::flatten).toList();
        List<Vector> values = columns.subList(columns.size() - measures.size(), columns.size());
        long[] starts = ((LongVector) columns.get(0)).values();
        long[] sets = cuboids.size() == 1
                ? new long[batch.size()]
                : ((LongVector) columns.get(1 + dimensions.size())).values();
        TimeSpec time = cube.model().time();
        for (int row = 0; row < batch.size(); ) {
            int first = row;
            List<Dimension> cuboid = cuboids.get((int) sets[first]);
            List<Vector> keys = cuboid.stream()
                    .map(dimension -> columns.get(1 + dimensions.indexOf(dimension)))
                    .toList();
            Checksums own = sums.computeIfAbsent(
                    new Key(cube.model().periodOf(time == null ? 0 : time.micros(starts[first])), cuboid),
                    key -> new Checksums(measures.size()));
            for (; row < batch.size() && starts[row] == starts[first] && sets[row] == sets[first]; row++) {
                own.add(keys, values, row);
            }
        }
    }

    private Expr inPeriods(TimeSpec time) {
        return Exprs.or(periods.stream()
                .map(range -> Exprs.and(
                        Exprs.compare(Op.GREATER_OR_EQUAL, time.column(), Exprs.literal(Values.dateTime(range.from()))),
                        Exprs.compare(Op.LESS, time.column(), Exprs.literal(Values.dateTime(range.to())))))
                .toList());
    }
}
