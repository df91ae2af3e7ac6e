package dev.tessera.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The Star Schema Benchmark: order lines with four lookup tables, and 13 queries. The generator, the cube files and the
 * queries are resources in the folder {@code ssb}.
 */
public final class StarSchema implements Workload {
    /** The fact rows at scale 1. */
    public static final long ROWS_PER_SCALE = 6_000_000;

    private static final List<String> CUBES =
            List.of("ssb_discounts", "ssb_brands", "ssb_trade", "ssb_profit", "ssb_brand_profit");

    @Override
    public String name() {
        return "ssb";
    }

    @Override
    public List<String> tables() {
        return List.of("lineorder", "customer", "supplier", "part", "date");
    }

    @Override
    public Map<String, String> cubes(Variant variant) {
        return CUBES.stream().collect(Collectors.toMap(cube -> cube, cube -> resource(cube + ".yaml")));
    }

    @Override
    public List<Query> queries() {
        return Splitter.on("-- ")
                .omitEmptyStrings()
                .splitToStream(resource("queries.sql"))
                .map(query -> Splitter.on('\n').limit(2).trimResults().splitToList(query))
                .map(nameAndSql -> new Query(nameAndSql.get(0), nameAndSql.get(1)))
                .toList();
    }

    @Override
    public void generate(DuckDb database, long rows) throws SQLException {
        database.execute("CREATE MACRO lines() AS " + rows);
        database.execute(resource("generate.sql"));
    }

    private static String resource(String name) {
        try {
            return Resources.toString(Resources.getResource(StarSchema.class, "ssb/" + name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
