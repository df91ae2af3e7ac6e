package dev.tessera.service.metrics;

import com.google.common.util.concurrent.AtomicDouble;
import dev.tessera.coordinator.health.CubeHealth;
import dev.tessera.core.timeline.StreamState;
import dev.tessera.realtime.StreamStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The series that show the cubes' health. A figure that is not known has no series. Not thread-safe. */
final class HealthMeters {
    private final MeterRegistry registry;
    private Map<Series, Reading> shown = new HashMap<>();

    private enum Figure {
        SCORE("cube.health.score", "From 0 to 100", false),
        FINDINGS("cube.findings", "The health check's findings, by kind and severity", false),
        BYTES("cube.stored.bytes", "The size of all segments, those kept for a rollback included", false),
        ROWS("cube.rows", "Visible source rows", false),
        SEGMENTS("cube.segments", "Visible segments", false),
        FRESHNESS("cube.freshness.seconds", "The time since rows last arrived", false),
        EXPANSION("cube.expansion.ratio", "The size of all cuboids over that of the base cuboid", false),
        HELD(
                "cube.held.late.events",
                "Stream events that came after their period's build, and are in no answer",
                false),
        MISSES("cube.lookup.misses", "Visible rows that found no partner in a join", false),
        DRIFT("cube.drift.ratio", "The largest difference between a recent build and what it replaced", false),
        RUNNING("stream.running", "1 while the stream runs, and 0 if it is stalled, stopped or failed", false),
        LAG("stream.lag.records", "Records in the topic that are yet to be counted", false),
        RECORDS("stream.records", "Records read, by what became of them", true),
        LATE("stream.late.events", "Accepted events that a build hid as they arrived", true);

        final String metric;
        final String description;
        final boolean onlyGrows;

        Figure(String name, String description, boolean onlyGrows) {
            this.metric = "tessera." + name;
            this.description = description;
            this.onlyGrows = onlyGrows;
        }
    }

    private record Series(Figure figure, Tags tags) {}

    private record Reading(Meter meter, AtomicDouble value) {}

    HealthMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Shows these cubes, and no others. */
    void show(List<CubeHealth> cubes) {
        Map<Series, Number> figures = new HashMap<>();
        cubes.forEach(cube -> addFigures(
                cube, (series, value) -> Optional.ofNullable(value).ifPresent(known -> figures.put(series, known))));
        Map<Series, Reading> next = new HashMap<>();
        figures.forEach((series, value) -> {
            Reading reading = Objects.requireNonNullElseGet(shown.remove(series), () -> register(series));
            reading.value().set(value.doubleValue());
            next.put(series, reading);
        });
        shown.values().forEach(gone -> registry.remove(gone.meter()));
        shown = next;
    }

    private static void addFigures(CubeHealth cube, BiConsumer<Series, @Nullable Number> add) {
        Tags tags = CubeLabel.of(cube).tags();
        add.accept(new Series(Figure.SCORE, tags), cube.score());
        add.accept(new Series(Figure.BYTES, tags), cube.contents().bytes());
        add.accept(new Series(Figure.ROWS, tags), cube.contents().rows());
        add.accept(new Series(Figure.SEGMENTS, tags), cube.contents().segments());
        add.accept(new Series(Figure.FRESHNESS, tags), cube.activity().freshnessSeconds());
        add.accept(new Series(Figure.EXPANSION, tags), cube.activity().expansion());
        add.accept(new Series(Figure.HELD, tags), cube.accuracy().heldLateEvents());
        add.accept(new Series(Figure.MISSES, tags), cube.accuracy().lookupMisses());
        add.accept(new Series(Figure.DRIFT, tags), cube.accuracy().drift());
        cube.findings().stream()
                .map(finding -> tags.and(
                        "kind",
                        finding.kind().toString(),
                        "severity",
                        finding.severity().toString()))
                .collect(Collectors.groupingBy(labels -> labels, Collectors.counting()))
                .forEach((labels, count) -> add.accept(new Series(Figure.FINDINGS, labels), count));
        StreamStatus stream = cube.stream();
        if (stream != null && cube.enabled()) {
            add.accept(new Series(Figure.RUNNING, tags), stream.state() == StreamState.RUNNING ? 1 : 0);
            add.accept(new Series(Figure.LAG, tags), stream.lag());
            add.accept(new Series(Figure.RECORDS, tags.and("outcome", "accepted")), stream.accepted());
            add.accept(new Series(Figure.RECORDS, tags.and("outcome", "filtered")), stream.filtered());
            add.accept(new Series(Figure.RECORDS, tags.and("outcome", "rejected")), stream.rejected());
            add.accept(new Series(Figure.LATE, tags), stream.late());
        }
    }

    private Reading register(Series series) {
        Figure figure = series.figure();
        AtomicDouble value = new AtomicDouble();
        Meter meter = figure.onlyGrows
                ? FunctionCounter.builder(figure.metric, value, AtomicDouble::get)
                        .description(figure.description)
                        .tags(series.tags())
                        .register(registry)
                : Gauge.builder(figure.metric, value, AtomicDouble::get)
                        .description(figure.description)
                        .tags(series.tags())
                        .register(registry);
        return new Reading(meter, value);
    }
}
