package dev.tessera.service.metrics;

import static java.util.Objects.requireNonNull;

import dev.tessera.client.Job;
import dev.tessera.coordinator.health.CubeHealth;
import dev.tessera.coordinator.health.Health;
import dev.tessera.coordinator.job.Jobs;
import dev.tessera.core.TesseraException;
import dev.tessera.service.history.QueryMonitor;
import dev.tessera.service.history.QueryTrace;
import dev.tessera.store.catalog.Catalog;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One server's metrics, for Prometheus. Every server shows its own queries and caches; only the active coordinator shows the
 * cubes' health and jobs, so those are never counted twice. Safe for many threads.
 */
public final class Metrics implements AutoCloseable {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /** Health is checked again only after this many times as long as the last check took, however often it is scraped. */
    private static final int REST_PER_CHECK = 20;

    private static final Duration MAX_REST = Duration.ofSeconds(30);
    private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);

    private final Catalog catalog;
    private final QueryMonitor queries;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<CubeLabel, QueryMeters> queryMeters = new ConcurrentHashMap<>();
    private final Map<CubeLabel, Map<Tags, Timer>> jobTimers = new HashMap<>();
    private final HealthMeters healthMeters = new HealthMeters(registry);

    private volatile @Nullable Health health;
    private List<CubeHealth> lastCheck = List.of();
    private long nextCheckNanos = System.nanoTime();

    public Metrics(Catalog catalog, QueryMonitor queries) {
        this.catalog = catalog;
        this.queries = queries;
    }

    /** Nothing is measured before the server has a name. */
    public void start(String node) {
        registry.config().commonTags("node", node);
        List.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        Gauge.builder("tessera.running.queries", queries::openCount)
                .description("Queries that are open on this server")
                .register(registry);
        Gauge.builder("tessera.coordinator.active", () -> health == null ? 0 : 1)
                .description("1 on the active coordinator")
                .register(registry);
        queries.onEnd(this::add);
    }

    /** Counts the lookups in one of the server's caches. */
    public void addCache(String cache, LongSupplier hits, LongSupplier misses) {
        Map.of("hit", hits, "miss", misses)
                .forEach((result, count) -> FunctionCounter.builder(
                                "tessera.cache.lookups", this, self -> (double) count.getAsLong())
                        .description("Lookups in the server's caches")
                        .tags("cache", cache, "result", result)
                        .register(registry));
    }

    /** Shows the coordinator's cubes and jobs, until the result is closed. */
    public Closeable watch(Jobs jobs, Health checks) {
        jobs.onEnd(this::add);
        health = checks;
        return () -> health = null;
    }

    /** In Prometheus's text format: all series, or only those of one project's cubes. */
    public String scrape(@Nullable String project) {
        showHealth();
        forgetDropped();
        String all = registry.scrape(CONTENT_TYPE);
        if (project == null) {
            return all;
        }
        // A quote inside a label's value is escaped, so this matches only the label itself.
        String label = "," + CubeLabel.PROJECT + "=\"" + project + "\"";
        return all.lines()
                .filter(line -> line.startsWith("# ") ? line.contains(" tessera_") : line.contains(label))
                .collect(Collectors.joining("\n", "", "\n"));
    }

    public void forgetDropped() {
        Set<CubeLabel> cubes = labels();
        for (CubeLabel label : queryMeters.keySet()) {
            if (!label.cube().equals(CubeLabel.NO_CUBE) && !cubes.contains(label)) {
                queryMeters.computeIfPresent(label, (dropped, meters) -> {
                    meters.all().forEach(registry::remove);
                    return null;
                });
            }
        }
        synchronized (jobTimers) {
            for (CubeLabel label : List.copyOf(jobTimers.keySet())) {
                if (!cubes.contains(label)) {
                    requireNonNull(jobTimers.remove(label)).values().forEach(registry::remove);
                }
            }
        }
    }

    @Override
    public void close() {
        registry.close();
    }

    /** A query of several cubes counts for the first. */
    private void add(QueryTrace query) {
        QueryTrace.Work work = query.work();
        List<String> cubes = queries.cubesOf(work);
        queryMeters
                .computeIfAbsent(
                        new CubeLabel(query.asker().project(), cubes.isEmpty() ? CubeLabel.NO_CUBE : cubes.get(0)),
                        label -> new QueryMeters(registry, label))
                .add(query, work);
    }

    private void add(Job job) {
        catalog.find(job.cube()).map(CubeLabel::of).ifPresent(label -> {
            synchronized (jobTimers) {
                jobTimers
                        .computeIfAbsent(label, first -> new HashMap<>())
                        .computeIfAbsent(
                                label.tags()
                                        .and(
                                                "kind",
                                                job.kind(),
                                                "state",
                                                job.state().toString()),
                                tags -> Timer.builder("tessera.job")
                                        .description("How long builds and other jobs took")
                                        .tags(tags)
                                        .register(registry))
                        .record(
                                job.history().steps().stream()
                                        .mapToLong(Job.Step::millis)
                                        .sum(),
                                TimeUnit.MILLISECONDS);
            }
        });
    }

    /** The server's own series are wanted most when the catalog is down, so that does not fail a scrape. */
    private synchronized void showHealth() {
        Health checker = health;
        long start = System.nanoTime();
        try {
            if (checker == null) {
                lastCheck = List.of();
            } else if (start - nextCheckNanos >= 0 || !checked().containsAll(labels())) {
                lastCheck = checker.of(catalog.cubes());
                long end = System.nanoTime();
                nextCheckNanos = end + Math.min(MAX_REST.toNanos(), REST_PER_CHECK * (end - start));
            }
        } catch (TesseraException e) {
            LOG.warn("The metrics lack the cubes' health: {}", e.getMessage());
            lastCheck = List.of();
        }
        Set<CubeLabel> cubes = labels();
        healthMeters.show(lastCheck.stream()
                .filter(cube -> cubes.contains(CubeLabel.of(cube)))
                .toList());
    }

    private Set<CubeLabel> checked() {
        return lastCheck.stream().map(CubeLabel::of).collect(Collectors.toSet());
    }

    private Set<CubeLabel> labels() {
        return catalog.cubes().stream().map(CubeLabel::of).collect(Collectors.toSet());
    }
}
