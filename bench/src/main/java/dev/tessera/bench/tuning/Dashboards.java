package dev.tessera.bench.tuning;

import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import dev.tessera.bench.workload.Workload;
import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cube of 16 dimensions with no cuboid rules, and the skewed queries of its users. Most come from 40 dashboard panels of
 * three to five dimensions, the n-th panel asked 1/n as often as the first. The rest are asked once, of any dimensions.
 */
public final class Dashboards implements Workload {
    static final String CUBE = "visits_cube";

    private static final String TABLE = "visits";
    private static final int[] CARDINALITIES = {2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12, 24, 100, 300, 1000, 3000};

    /** Panels show what fits in a chart, and leave out the dimensions with hundreds of values. */
    private static final int CHARTED_DIMENSIONS = 12;

    private static final int PANELS = 40;
    private static final double ONE_OFFS = 0.02;
    private static final int DAYS = 2;

    private final long seed;
    private final List<List<Integer>> panels;

    public Dashboards(long seed) {
        Random random = new Random(seed);
        this.seed = seed;
        this.panels = Stream.generate(() -> randomDimensions(random, CHARTED_DIMENSIONS))
                .limit(PANELS)
                .toList();
    }

    @Override
    public String name() {
        return "dashboards-" + seed;
    }

    @Override
    public List<String> tables() {
        return List.of(TABLE);
    }

    @Override
    public Map<String, String> cubes(Variant variant) {
        return Map.of(CUBE, cube());
    }

    @Override
    public List<Query> queries() {
        Random random = new Random(seed);
        return IntStream.range(0, PANELS)
                .mapToObj(panel -> new Query("panel " + panel, sql(panels.get(panel), random)))
                .toList();
    }

    @Override
    public void generate(DuckDb database, long rows) throws SQLException {
        // Squaring a uniform number makes the low values of each dimension the common ones.
        String dimensions = IntStream.range(0, CARDINALITIES.length)
                .mapToObj(index ->
                        "floor(%d * pow(%s, 2))::INT AS d%d".formatted(CARDINALITIES[index], uniform(index), index))
                .collect(Collectors.joining(", "));
        database.execute(
                "CREATE TABLE %s AS SELECT DATE '2024-03-01' + (n %% %d)::INT AS dt, %s, floor(1000 * %s)::BIGINT AS amount FROM range(%d) t(n)"
                        .formatted(TABLE, DAYS, dimensions, uniform(CARDINALITIES.length), rows));
    }

    String cube() {
        return """
                name: %s
                tables: {%s: {batch: {files: %2$s.parquet}}}
                time: {column: dt, grain: day}
                dimensions: [%s]
                measures: ["SUM(amount)", "MAX(amount)"]
                """.formatted(
                        CUBE,
                        TABLE,
                        names(IntStream.range(0, CARDINALITIES.length).boxed().toList()));
    }

    /** What the users ask on one day; each day's queries are drawn anew. */
    List<String> traffic(int day, int queries) {
        Random random = new Random(seed * 31 + day);
        double all =
                IntStream.rangeClosed(1, PANELS).mapToDouble(rank -> 1.0 / rank).sum();
        List<String> traffic = new ArrayList<>();
        while (traffic.size() < queries) {
            int panel = 0;
            for (double left = random.nextDouble() * all - 1;
                    left > 0 && panel < PANELS - 1;
                    left -= 1.0 / (panel + 1)) {
                panel++;
            }
            traffic.add(sql(
                    random.nextDouble() < ONE_OFFS ? randomDimensions(random, CARDINALITIES.length) : panels.get(panel),
                    random));
        }
        return traffic;
    }

    /** Groups by the first two dimensions, and filters by the others. */
    private static String sql(List<Integer> dimensions, Random random) {
        String filters = dimensions.stream()
                .skip(2)
                .map(index -> "d" + index + " = " + random.nextInt(Math.min(CARDINALITIES[index], 3)))
                .collect(Collectors.joining(" AND "));
        return "SELECT %1$s, COUNT(*), SUM(amount), MAX(amount) FROM %2$s WHERE %3$s GROUP BY %1$s ORDER BY %1$s"
                .formatted(names(dimensions.subList(0, 2)), TABLE, filters);
    }

    private static List<Integer> randomDimensions(Random random, int among) {
        return random.ints(0, among)
                .distinct()
                .limit(3L + random.nextInt(3))
                .boxed()
                .toList();
    }

    private static String names(List<Integer> dimensions) {
        return dimensions.stream().map(index -> "d" + index).collect(Collectors.joining(", "));
    }

    private String uniform(int column) {
        return "(hash((n * 32 + %d) * 1000003 + %d) %% 1000000) / 1e6".formatted(column, seed);
    }
}
