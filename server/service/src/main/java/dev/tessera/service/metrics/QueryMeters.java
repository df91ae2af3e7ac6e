package dev.tessera.service.metrics;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tessera.service.history.QueryStatus;
import dev.tessera.service.history.QueryTrace;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The meters of one cube's queries on this server, looked up once so that a query only adds to them. */
final class QueryMeters {
    /** Few, since each is a series for every cube. Buckets, unlike percentiles, add up over servers. */
    private static final long[] BUCKET_MICROS = {
        100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000, 60_000_000
    };

    private final Timer latency;
    private final Map<QueryStatus, Counter> outcomes;
    private final Counter slow;
    private final Counter rows;
    private final Counter bytes;
    private final Counter sourceBytes;

    QueryMeters(MeterRegistry registry, CubeLabel cube) {
        Tags tags = cube.tags();
        this.latency = Timer.builder("tessera.query")
                .description("The time that queries spent working")
                .tags(tags)
                .serviceLevelObjectives(Arrays.stream(BUCKET_MICROS)
                        .mapToObj(micros -> Duration.ofNanos(micros * 1000))
                        .toArray(Duration[]::new))
                .register(registry);
        this.outcomes = Maps.toMap(
                EnumSet.complementOf(EnumSet.of(QueryStatus.RUNNING)),
                status -> counter(
                        registry,
                        "tessera.queries",
                        "Queries, by how they ended",
                        tags.and("status", status.toString())));
        this.slow = counter(registry, "tessera.slow.queries", "Queries that passed the slow query threshold", tags);
        this.rows = counter(registry, "tessera.scanned.rows", "Stored rows that queries read", tags);
        this.bytes = counter(registry, "tessera.scanned.bytes", "Stored bytes that queries read", tags);
        this.sourceBytes =
                counter(registry, "tessera.source.bytes", "Bytes of files and topics that queries read", tags);
    }

    void add(QueryTrace query, QueryTrace.Work work) {
        latency.record(query.busyNanos(), TimeUnit.NANOSECONDS);
        requireNonNull(outcomes.get(query.status())).increment();
        rows.increment((double) work.rowsScanned());
        bytes.increment((double) work.bytesScanned());
        sourceBytes.increment((double) work.sources().bytes());
        if (query.slow()) {
            slow.increment();
        }
    }

    Stream<Meter> all() {
        return Stream.concat(Stream.of(latency, slow, rows, bytes, sourceBytes), outcomes.values().stream());
    }

    private static Counter counter(MeterRegistry registry, String name, String description, Tags tags) {
        return Counter.builder(name).description(description).tags(tags).register(registry);
    }
}
