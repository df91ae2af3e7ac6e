package dev.tessera.bench.comparison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.bench.engine.DuckDbByLayer;
import dev.tessera.bench.engine.DuckDbCuboids;
import dev.tessera.bench.engine.DuckDbRaw;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Events;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Synthetic;
import dev.tessera.bench.workload.Variant;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The peers against each other, which checks the hand-written cuboid queries. */
class ComparisonsTest {
    @TempDir
    Path folder;

    private final StringWriter output = new StringWriter();

    @Test
    void cubeBuiltByLayerAnswersAsTheRawRowsDo() throws Exception {
        new BuildComparison(new DuckDbRaw(folder), List.of(new DuckDbByLayer(new Events(), folder)), 1, 1)
                .run(events(3000), List.of(Variant.values()), new PrintWriter(output));

        assertThat(output.toString()).contains("events, 3,000 rows").containsPattern("\\+distinct +DuckDB by layer");
    }

    @Test
    void chosenCuboidsAnswerAsTheRawRowsDo() throws Exception {
        new QueryComparison(new DuckDbRaw(folder), List.of(new DuckDbCuboids(new Events(), folder)), Duration.ZERO)
                .run(events(3000), new PrintWriter(output));

        assertThat(output.toString()).contains("Q9").containsPattern("geometric mean .*x");
    }

    @Test
    void otherWorkloadsAnswerFromCuboidsAsFromRawRows() throws Exception {
        for (Synthetic workload : List.of(Synthetic.rollingUp(3000), Synthetic.wide(), Synthetic.year())) {
            new QueryComparison(new DuckDbRaw(folder), List.of(new DuckDbCuboids(workload, folder)), Duration.ZERO)
                    .run(Dataset.cached(workload, 3000, folder), new PrintWriter(output));
        }

        assertThat(output.toString()).contains("rolled", "one d15 by day", "yearly");
    }

    @Test
    void whatIsKeptIsMadeOnceAndNeverByHalves() throws Exception {
        Dataset dataset = events(10);
        assertThatThrownBy(() -> dataset.kept("note", target -> {
                    Files.writeString(target, "half");
                    throw new IOException("stopped");
                }))
                .hasMessage("stopped");

        assertThat(dataset.kept("note", target -> Files.writeString(target, "whole")))
                .hasContent("whole");
        assertThat(dataset.kept("note", target -> Files.writeString(target, "again")))
                .hasContent("whole");
    }

    @Test
    void aTallyNoticesSharedAndSwappedIds() {
        assertThat(tally(new int[] {0, 1, 2}, 5, 6, 7))
                .isEqualTo(tally(new int[] {2, 0, 1}, 7, 5, 6))
                .isNotEqualTo(tally(new int[] {0, 1, 2}, 6, 5, 7));
        assertThatThrownBy(() -> tally(new int[] {0, 1}, 4, 4)).hasMessage("two values have the id 4");
    }

    @Test
    void differentAnswersFailTheRun() {
        Answers answers = new Answers();
        Query query = new Events().queries().get(0);
        answers.check(new DuckDbRaw(folder), query, List.of(List.of("1")));

        assertThatThrownBy(() -> answers.check(new DuckDbCuboids(new Events(), folder), query, List.of(List.of("2"))))
                .hasMessageContainingAll("Q1", "DuckDB raw: [[1]]", "DuckDB cuboids: [[2]]");
    }

    private static String tally(int[] indexes, long... ids) {
        IdTally tally = new IdTally(1);
        tally.add(indexes, ids);
        return tally.summary();
    }

    private Dataset events(long rows) throws IOException, SQLException {
        return Dataset.cached(new Events(), rows, folder);
    }
}
