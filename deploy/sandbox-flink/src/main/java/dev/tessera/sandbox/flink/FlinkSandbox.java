package dev.tessera.sandbox.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A standalone session cluster on loopback: a job manager and a task manager, each in a process with only Flink's jars on
 * its class path. Both end with this JVM, however that ends. One that dies earlier is started again, as by a cluster's
 * service manager.
 *
 * <pre>
 * conf/                            for FLINK_CONF_DIR
 * jobmanager.log, taskmanager.log
 * jobmanager.pid, taskmanager.pid
 * tmp/                             emptied at each start
 * </pre>
 */
final class FlinkSandbox {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkSandbox.class);
    private static final Duration RESTART_DELAY = Duration.ofSeconds(1);
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

    private final Launcher java = Launcher.java();
    private final Path libraries;
    private final Path directory;
    private final Map<Daemon, Map<String, String>> settings;

    private enum Daemon {
        JOBMANAGER("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", "-Xmx512m"),
        TASKMANAGER("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", "-Xmx2g");

        final String main;
        final String heap;

        Daemon(String main, String heap) {
            this.main = main;
            this.heap = heap;
        }
    }

    FlinkSandbox(
            Path libraries, Path directory, Map<String, String> forJobManager, Map<String, String> forTaskManager) {
        this.settings = Map.of(Daemon.JOBMANAGER, forJobManager, Daemon.TASKMANAGER, forTaskManager);
        this.libraries = libraries;
        this.directory = directory;
    }

    /** Returns the URL of the REST API, once the cluster has its slots. */
    String start(int port, int slots) throws IOException, InterruptedException {
        configure(port, slots);
        ChildProcess jobManager = launch(Daemon.JOBMANAGER);
        ChildProcess taskManager = launch(Daemon.TASKMANAGER);
        String url = "http://" + Loopback.address(port);
        HttpClient http = HttpClient.newHttpClient();
        jobManager.await(() -> {
            taskManager.checkAlive();
            return hasSlots(http, url);
        });
        keepRunning(Daemon.JOBMANAGER, jobManager);
        keepRunning(Daemon.TASKMANAGER, taskManager);
        return url;
    }

    private void configure(int port, int slots) throws IOException {
        if (Files.exists(scratch())) {
            MoreFiles.deleteRecursively(scratch(), RecursiveDeleteOption.ALLOW_INSECURE);
        }
        Files.createDirectories(scratch());
        Files.createDirectories(conf());
        Files.writeString(conf().resolve("log4j2.properties"), resource("log4j2.properties"));
        Files.writeString(
                conf().resolve("config.yaml"),
                resource("config.yaml")
                        .formatted(
                                port,
                                Loopback.freePort(0),
                                scratch().toString().replace("'", "''"),
                                slots,
                                Runtime.getRuntime().availableProcessors()));
    }

    private ChildProcess launch(Daemon daemon) throws IOException {
        Stream<String> fixed = Stream.of(
                daemon.heap,
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + scratch(),
                "-Dlog4j2.configurationFile="
                        + conf().resolve("log4j2.properties").toUri(),
                "-Dlog.file=" + file(daemon, ".log"),
                "-cp",
                classPath(),
                daemon.main,
                "--configDir",
                conf().toString());
        Stream<String> given =
                requireNonNull(settings.get(daemon)).entrySet().stream().map(setting -> "-D" + setting);
        ChildProcess process = java.start(
                file(daemon, ".out"), Map.of(), Stream.concat(fixed, given).toArray(String[]::new));
        Files.writeString(file(daemon, ".pid"), process.handle().pid() + "\n");
        return process;
    }

    /** With Hadoop's jars if the environment names them, as Flink's own scripts do. */
    private String classPath() {
        return Joiner.on(':')
                .skipNulls()
                .join(libraries + "/*", Strings.emptyToNull(System.getenv("HADOOP_CLASSPATH")));
    }

    private void keepRunning(Daemon daemon, ChildProcess process) {
        Executor later = CompletableFuture.delayedExecutor(RESTART_DELAY.toMillis(), TimeUnit.MILLISECONDS);
        Future<?> unused = process.handle()
                .onExit()
                .thenRunAsync(
                        () -> {
                            LOG.warn("The {} has ended, and is started again", daemon);
                            try {
                                keepRunning(daemon, launch(daemon));
                            } catch (IOException e) {
                                LOG.error("The {} cannot be started", daemon, e);
                            }
                        },
                        later);
    }

    private static boolean hasSlots(HttpClient http, String url) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/overview"))
                .timeout(REPLY_TIMEOUT)
                .build();
        try {
            String overview =
                    http.send(request, HttpResponse.BodyHandlers.ofString()).body();
            return new ObjectMapper().readTree(overview).path("slots-total").asInt() > 0;
        } catch (IOException notListeningYet) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private Path conf() {
        return directory.resolve("conf");
    }

    private Path scratch() {
        return directory.resolve("tmp");
    }

    private Path file(Daemon daemon, String extension) {
        return directory.resolve(daemon.name().toLowerCase(Locale.ROOT) + extension);
    }

    private static String resource(String name) throws IOException {
        return Resources.toString(Resources.getResource(FlinkSandbox.class, name), UTF_8);
    }
}
