package dev.tessera.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.ingest.row.Reject;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SourceTallyTest {
    @Test
    void readingGoesOnPastTheAllowanceAndNamesTheFirstRowBeyondIt() {
        SourceTally tally = new SourceTally(1);
        tally.reject(rejects(0, 1));
        tally.requireFewRejects();
        tally.reject(rejects(1, 3));
        assertThat(tally.rejects()).isEqualTo(rejects(0, 3));
        assertThatThrownBy(tally::requireFewRejects).hasMessageContainingAll("row 1: bad", "the 1 that", "lists 3");
    }

    @Test
    void readingStopsOnceTheListIsFull() {
        SourceTally tally = new SourceTally(0);
        tally.reject(rejects(0, 999));
        assertThatThrownBy(() -> tally.reject(rejects(999, 1100))).hasMessageContaining("row 0: bad");
        assertThat(tally.rejects()).isEqualTo(rejects(0, 1000));
    }

    @Test
    void anAllowanceMayBeLargerThanTheList() {
        SourceTally tally = new SourceTally(1500);
        tally.reject(rejects(0, 1500));
        assertThat(tally.rejectCount()).isEqualTo(1500);
        assertThatThrownBy(() -> tally.reject(rejects(1500, 1501))).hasMessageContaining("the 1500 that");
    }

    private static List<Reject> rejects(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(row -> new Reject("row " + row, "bad", ""))
                .toList();
    }
}
