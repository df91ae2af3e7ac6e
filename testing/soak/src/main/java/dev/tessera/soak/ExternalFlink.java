package dev.tessera.soak;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The Flink sandbox, whose processes can be killed. It starts them again itself. */
final class ExternalFlink implements AutoCloseable {
    private final Path folder;
    private final ChildProcess sandbox;
    private final String url;

    ExternalFlink(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        this.sandbox = Launcher.current().startSandbox("flink", folder);
        this.url = sandbox.awaitAddress();
    }

    String url() {
        return url;
    }

    void crashTaskManager() throws IOException, InterruptedException {
        List<String> before = taskManagers();
        kill("taskmanager");
        sandbox.await(() -> !before.containsAll(taskManagers()));
    }

    void crashJobManager() throws IOException, InterruptedException {
        kill("jobmanager");
        sandbox.await(() -> !taskManagers().isEmpty());
    }

    @Override
    public void close() {
        sandbox.kill();
    }

    private void kill(String daemon) throws IOException {
        long pid =
                Long.parseLong(Files.readString(folder.resolve(daemon + ".pid")).strip());
        ProcessHandle process = sandbox.handle()
                .descendants()
                .filter(child -> child.pid() == pid)
                .findAny()
                .orElseThrow(
                        () -> new TesseraException(ErrorCode.INTERNAL, "Flink's " + daemon + " has died by itself"));
        process.destroyForcibly();
        process.onExit().join();
    }

    /** The ids of those that the job manager knows of; none while it is down. */
    private List<String> taskManagers() {
        try (InputStream reply = URI.create(url + "/taskmanagers").toURL().openStream()) {
            return new ObjectMapper().readTree(reply).findValuesAsText("id");
        } catch (IOException down) {
            return List.of();
        }
    }
}
