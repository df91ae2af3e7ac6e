package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.bench.engine.DuckDbRaw;
import dev.tessera.bench.engine.Engine;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.StarSchema;
import dev.tessera.bench.workload.Variant;
import dev.tessera.system.harness.InProcessServer;
import dev.tessera.system.harness.SystemTest;
import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Star Schema Benchmark's queries, on the benchmark's own cubes. */
@SystemTest
class StarSchemaIT {
    @Test
    void answersAllThirteenQueriesAsDuckDbDoes(InProcessServer server, @TempDir Path folder) throws Exception {
        Dataset dataset = Dataset.cached(new StarSchema(), 100_000, folder);
        moveSomeToLondon(dataset.file("customer"), "c_custkey", "c");
        moveSomeToLondon(dataset.file("supplier"), "s_suppkey", "s");

        try (Engine.Loaded cubes =
                        new TesseraEngine(server.location(), server.postgresPort()).load(dataset, Variant.PLAIN);
                Engine.Loaded raw = new DuckDbRaw(folder).load(dataset, Variant.PLAIN)) {
            assertThat(dataset.workload().queries()).hasSize(13);
            for (Query query : dataset.workload().queries()) {
                assertThat(cubes.plans(query).get(0).call())
                        .as(query.name())
                        .isNotEmpty()
                        .doesNotContain(List.of("null"))
                        .isEqualTo(raw.plans(query).get(0).call());
            }
        }
    }

    /** Query 3.4 keeps one line in a million, which at this size would be none. */
    private static void moveSomeToLondon(Path file, String key, String prefix) throws SQLException {
        try (DuckDb database = DuckDb.inMemory()) {
            database.execute("CREATE TABLE firms AS FROM " + DuckDb.literal(file));
            database.execute(
                    "UPDATE firms SET %1$s_city = 'UNITED KI1', %1$s_nation = 'UNITED KINGDOM', %1$s_region = 'EUROPE' WHERE %2$s %% 10 = 0"
                            .formatted(prefix, key));
            database.execute("COPY firms TO " + DuckDb.literal(file));
        }
    }
}
