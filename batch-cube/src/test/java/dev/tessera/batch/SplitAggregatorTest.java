package dev.tessera.batch;

import static dev.tessera.batch.SalesFixture.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.Measure;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.segment.PartSlice;
import dev.tessera.core.segment.Totals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitAggregatorTest {
    private static final String SUM = "measures: [SUM(price)]\n";

    private final SalesFixture.Progress progress = new SalesFixture.Progress();
    private final SourceTally tally = new SourceTally(1000);

    @TempDir
    Path folder;

    @Test
    void theRowsOfAllSplitsRollUpIntoOneRunForEachPeriod() throws IOException {
        SalesFixture sales = new SalesFixture(folder, SUM);
        Path first = sales.write("a.csv", List.of("1,tea,7,2.50", "1,tea,7,1.25", "2,tea,7,10"));
        Path second = sales.write("b.csv", List.of("1,tea,7,0.25", "1,jam,7,3"));

        List<SalesFixture.Sent> sent = read(sales, TimeRange.ALL);

        assertThat(sent)
                .extracting(run -> run.part().cuboids().get(0).rows() + " cells, " + total(sales, run))
                .containsExactlyInAnyOrder("2 cells, 7.00", "1 cells, 10.00");
        assertThat(sent).extracting(run -> run.place().task()).containsExactly(0, 1);
        assertThat(progress.rows).isEqualTo(5);
        assertThat(progress.bytes).isEqualTo(Files.size(first) + Files.size(second));
    }

    @Test
    void aPeriodBetweenTwoWantedOnesIsNotedAndNotBuilt() throws IOException {
        SalesFixture sales = new SalesFixture(folder, SUM);
        sales.write("a.csv", List.of("1,tea,7,1", "2,tea,7,20", "3,tea,7,300"));

        assertThat(read(sales, day(1), day(3)))
                .extracting(run -> total(sales, run))
                .containsExactlyInAnyOrder("1.00", "300.00");
        assertThat(progress.rows).isEqualTo(2);
        assertThat(tally.periods()).containsExactly(day(1), day(2), day(3));
    }

    @Test
    void eachRejectIsReportedOnceHoweverManyReportsItTakes() throws IOException {
        SalesFixture sales = new SalesFixture(folder, SUM);
        List<String> lines = new ArrayList<>(List.of("1,tea,7,4"));
        IntStream.range(0, 250).forEach(row -> lines.add("2,tea,7,bad" + row));
        sales.write("a.csv", lines);

        assertThat(read(sales, TimeRange.ALL))
                .extracting(run -> total(sales, run))
                .containsExactly("4.00");
        assertThat(tally.rejects()).hasSize(250).doesNotHaveDuplicates();
        assertThat(tally.rejectedTimes()).allMatch(day(2)::encloses).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({"layer, false", "memory, true"})
    void theAlgorithmSaysWhetherCuboidsAreDerivedBeforeTheShuffle(String algorithm, boolean derived)
            throws IOException {
        SalesFixture sales =
                new SalesFixture(folder, SUM + "cuboids: {include: [[item]], algorithm: " + algorithm + "}");
        sales.write(
                "a.csv",
                IntStream.range(0, 5000)
                        .mapToObj(shop -> "1,tea," + shop + ",1")
                        .toList());

        assertThat(read(sales, TimeRange.ALL)).singleElement().satisfies(run -> {
            assertThat(run.part().cuboids().size() > 1).isEqualTo(derived);
            assertThat(total(sales, run)).isEqualTo("5000.00");
        });
    }

    @Test
    void detailRowsGoWhereTheAggregatesOfTheirPeriodGo() throws IOException {
        SalesFixture sales = new SalesFixture(folder, SUM + "detail: {columns: [item, price]}");
        sales.write("a.csv", List.of("1,tea,7,1", "1,tea,7,2", "2,tea,7,3"));

        assertThat(read(sales, TimeRange.ALL))
                .extracting(run -> run.place().shard(), SalesFixture.Sent::role)
                .containsExactlyInAnyOrder(
                        tuple(0, Layout.Role.AGGREGATES),
                        tuple(0, Layout.Role.DETAIL),
                        tuple(1, Layout.Role.AGGREGATES),
                        tuple(1, Layout.Role.DETAIL));
    }

    private List<SalesFixture.Sent> read(SalesFixture sales, TimeRange... wanted) throws IOException {
        return sales.read(sales.session(2, tally, progress), wanted);
    }

    private static String total(SalesFixture sales, SalesFixture.Sent run) {
        Measure sum = Iterables.getLast(sales.model.aggregates().measures());
        return String.valueOf(Totals.of(List.of(PartSlice.whole(run.part())), sum));
    }
}
