package dev.tessera.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A real standalone cluster. */
public final class Flink extends Sandbox {
    private final Path folder;

    Flink(Path folder) throws IOException, InterruptedException {
        super("flink", folder);
        this.folder = folder;
    }

    public static Path jobsJar() {
        return distribution().resolve("tessera-jobs.jar");
    }

    /** The jobs of this name that the job manager knows of, ended or not, the earliest first. */
    public List<JsonNode> jobs(String name) throws IOException {
        return Streams.stream(get("/jobs/overview").path("jobs"))
                .filter(job -> job.path("name").asText().equals(name))
                .sorted(Comparator.comparingLong(job -> job.path("start-time").asLong()))
                .toList();
    }

    public JsonNode get(String path) throws IOException {
        try (InputStream reply = URI.create(address() + path).toURL().openStream()) {
            return new ObjectMapper().readTree(reply);
        }
    }

    /** All that the web interface can show of the jobs, and both logs. */
    public String everythingShown() throws IOException {
        StringBuilder shown = new StringBuilder().append(get("/jars")).append(get("/jobmanager/config"));
        for (JsonNode job : get("/jobs/overview").path("jobs")) {
            for (String page : List.of("", "/config", "/plan", "/exceptions", "/accumulators", "/jobmanager/config")) {
                shown.append(get("/jobs/" + job.path("jid").asText() + page));
            }
        }
        for (String log : List.of("jobmanager.log", "jobmanager.out", "taskmanager.log", "taskmanager.out")) {
            shown.append(new String(Files.readAllBytes(folder.resolve(log)), UTF_8));
        }
        return shown.toString();
    }

    /** With SIGKILL. The sandbox starts it again. */
    public void killTaskManager() throws IOException {
        long pid = Long.parseLong(
                Files.readString(folder.resolve("taskmanager.pid")).strip());
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();
    }

    /** Starts Flink's own {@code flink run tessera-jobs.jar}, with only Flink's jars on its class path. */
    public ChildProcess run(Path log, String token, List<String> flinkOptions, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder.resolve("tmp"),
                "-cp",
                distribution().resolve("flink") + "/*",
                "org.apache.flink.client.cli.CliFrontend",
                "run"));
        command.addAll(flinkOptions);
        command.add(jobsJar().toString());
        command.addAll(List.of(arguments));
        return Launcher.java()
                .start(
                        log,
                        Map.of("FLINK_CONF_DIR", folder.resolve("conf").toString(), "TESSERA_TOKEN", token),
                        command.toArray(String[]::new));
    }

    private static Path distribution() {
        return Launcher.current().script().getParent().resolveSibling("target").resolve("dist");
    }
}
