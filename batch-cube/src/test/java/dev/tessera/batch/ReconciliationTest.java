package dev.tessera.batch;

import static dev.tessera.batch.SalesFixture.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Layout;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.segment.Part;
import dev.tessera.core.segment.PartSlice;
import dev.tessera.core.segment.SegmentSource;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.core.timeline.Segment;
import dev.tessera.core.timeline.Slice;
import dev.tessera.core.timeline.Timeline;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReconciliationTest {
    private static final String MEASURES = "measures: [SUM(price), COUNT(price), MAX(price)]";
    private static final String HUGE = "9".repeat(36);

    private final Map<String, Part> parts = new HashMap<>();
    private final Map<String, ErrorCode> failures = new HashMap<>();
    private final SalesFixture sales;

    ReconciliationTest(@TempDir Path folder) {
        sales = new SalesFixture(folder, MEASURES);
    }

    @Test
    void rowsCountsAndSumsAreSetBesideThoseOfThePeriodsStreamData() throws IOException {
        Segment early = segment(sales, Origin.STREAM, 1, 1, "2.50", "");
        Segment late = segment(sales, Origin.STREAM, 2, 1, "0.25");
        Segment otherDay = segment(sales, Origin.STREAM, 3, 2, "100");

        Reconciliation result = reconcile(build("2.50", "0.25", "", "4"), early, late, otherDay);

        assertThat(result.period()).isEqualTo(day(1));
        assertThat(figures(result)).containsExactly("3 -> 4", "2.75 -> 6.75", "2 -> 3");
    }

    @Test
    void streamDataThatStaysVisibleIsNotCountedAsReplaced() throws IOException {
        Segment built = build("1");
        Segment shadowing = built.withPortions(List.of(built.portions().get(0).shadowingThrough(1)));

        assertThat(figures(reconcile(
                        shadowing,
                        segment(sales, Origin.STREAM, 1, 1, "1"),
                        segment(sales, Origin.STREAM, 2, 1, "50"))))
                .containsExactly("1 -> 1", "1.00 -> 1.00", "1 -> 1");
    }

    @Test
    void aRebuildIsComparedWithTheVisibleBuildAndNotWithWhatThatHides() throws IOException {
        Segment hidden = segment(sales, Origin.STREAM, 1, 1, "50", "50", "50");
        Segment visible = segment(sales, Origin.BATCH, 2, 1, "7", "8");

        assertThat(figures(reconcile(build("9"), hidden, visible)))
                .containsExactly("2 -> 1", "15.00 -> 9.00", "2 -> 1");
    }

    @Test
    void aMeasureThatTheOldDataLacksIsLeftOut() throws IOException {
        SalesFixture before = new SalesFixture(sales.folder, "measures: [COUNT(price)]");

        assertThat(figures(reconcile(build("1", "2"), segment(before, Origin.BATCH, 1, 1, "1"))))
                .containsExactly("1 -> 2", "1 -> 2");
    }

    @ParameterizedTest
    @EnumSource(names = {"CORRUPT", "UNAVAILABLE"})
    void damagedDataDoesNotFailTheBuildThatReplacesIt(ErrorCode code) throws IOException {
        Segment damaged = segment(sales, Origin.BATCH, 1, 1, "1", "2");
        failures.put(damaged.id(), code);

        assertThat(figures(reconcile(build("3"), damaged))).containsExactly("2 -> 1", "null -> 3.00", "null -> 1");
    }

    @Test
    void anyOtherFailureDoesAndSoDoesDamageToTheNewData() throws IOException {
        Segment old = segment(sales, Origin.BATCH, 1, 1, "1");
        Segment built = build("3");
        failures.put(old.id(), ErrorCode.CANCELLED);
        assertThatThrownBy(() -> reconcile(built, old)).hasMessage("CANCELLED");

        failures.put(built.id(), ErrorCode.CORRUPT);
        assertThatThrownBy(() -> reconcile(built)).hasMessage("CORRUPT");
    }

    @Test
    void aSumThatOverflowsFailsTheBuildButMayBeReplaced() throws IOException {
        String half = "6" + "0".repeat(35);
        Segment overflowing = segment(sales, Origin.BATCH, 1, 1, half, half);

        assertThatThrownBy(() -> reconcile(overflowing)).hasMessageContaining("more than 38 digits");
        assertThat(figures(reconcile(build(HUGE), overflowing))).contains("null -> " + HUGE + ".00");
    }

    @ParameterizedTest
    @CsvSource({"100, 90, 0.9, false", "100, 89, 0.9, true", "100, 7, 0.07, false", "100, 0, 0, false", "0, 0, 1, false"
    })
    void aBuildFallsShortOnlyBelowItsExactShare(long replaced, long built, double share, boolean fallsShort) {
        Reconciliation.Value rows =
                new Reconciliation.Value("rows", BigDecimal.valueOf(replaced), BigDecimal.valueOf(built));

        assertThat(new Reconciliation(day(1), List.of(rows)).fallsShort(share)).isEqualTo(fallsShort);
    }

    private Segment build(String... prices) throws IOException {
        return segment(sales, Origin.BATCH, Portion.UNPUBLISHED, 1, prices);
    }

    /** With a row for each price; an empty one is NULL. */
    private Segment segment(SalesFixture cube, Origin origin, long version, int day, String... prices)
            throws IOException {
        cube.write(
                "a.csv",
                IntStream.range(0, prices.length)
                        .mapToObj(shop -> day + ",tea," + shop + "," + prices[shop])
                        .toList());
        Portion portion =
                Portion.unpublished(day(day), origin, prices.length, Map.of()).published(version, Instant.EPOCH);
        Segment segment = Segment.create(false, List.of(portion), List.of(), Set.of());
        BuildSession session = cube.session(1, new SourceTally(0), new SalesFixture.Progress());
        parts.put(segment.id(), cube.read(session, TimeRange.ALL).get(0).part());
        return segment;
    }

    private Reconciliation reconcile(Segment built, Segment... stored) {
        CubeState state = new CubeState("id", sales.model, 1, 9, new Timeline(List.of(stored)), Map.of());
        return Reconciliation.of(state, built, new SegmentSource() {
            @Override
            public List<PartSlice> open(CubeState cube, List<Slice> slices, Layout.Role role) {
                return slices.stream().map(slice -> read(slice.segment())).toList();
            }

            @Override
            public Part open(PartRef part) {
                throw new AssertionError("there are no lookup tables");
            }
        });
    }

    private PartSlice read(Segment segment) {
        ErrorCode failure = failures.get(segment.id());
        if (failure != null) {
            throw new TesseraException(failure, failure.name());
        }
        return PartSlice.whole(parts.get(segment.id()));
    }

    private static List<String> figures(Reconciliation result) {
        return result.values().stream()
                .map(value -> value.replaced() + " -> " + value.built())
                .toList();
    }
}
