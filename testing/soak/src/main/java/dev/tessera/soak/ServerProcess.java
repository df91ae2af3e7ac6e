package dev.tessera.soak;

import static com.google.common.base.Preconditions.checkState;

import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One server of a cluster, in a process that can be killed, frozen and started again. */
final class ServerProcess {
    private final String role;
    private final Path home;
    private final Path config;
    private final Map<String, String> variables;
    private ChildProcess process;
    private volatile @Nullable ServerAddress location;
    private int lives;

    /** Starts it, without waiting. */
    ServerProcess(String role, Path home, String sharedSettings, String catalogPassword) throws IOException {
        this.role = role;
        this.home = Files.createDirectories(home);
        this.config = Files.writeString(home.resolve("server.yaml"), sharedSettings + "roles: [" + role + "]\n");
        this.variables = Map.of("TESSERA_HOME", home.toString(), "TESSERA_CATALOG_PASSWORD", catalogPassword);
        this.process = launch();
    }

    String role() {
        return role;
    }

    /** Nothing from just before a fault strikes it until it has been seen to be ready again. */
    Optional<ServerAddress> location() {
        return Optional.ofNullable(location);
    }

    void awaitReady() throws InterruptedException {
        location = process.awaitServer(home);
    }

    void kill() {
        location = null;
        process.checkAlive();
        process.kill();
    }

    /** Asks it to end, and waits for that. */
    void stop() {
        location = null;
        process.close();
    }

    void freeze() throws IOException, InterruptedException {
        location = null;
        signal("STOP");
    }

    void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    /** Starts it again if it has ended, without waiting. */
    void revive() throws IOException {
        if (!process.handle().isAlive()) {
            process = launch();
        }
    }

    String output() {
        return process.output();
    }

    void discard() {
        process.kill();
    }

    @Override
    public String toString() {
        return String.valueOf(home.getFileName());
    }

    private ChildProcess launch() throws IOException {
        Files.deleteIfExists(ServerAddress.addressFile(home));
        return Launcher.current()
                .start(
                        home.resolve(++lives + ".log"),
                        variables,
                        "serve",
                        "--http-port",
                        "0",
                        "--pg-port",
                        "0",
                        "--config",
                        config.toString());
    }

    private void signal(String name) throws IOException, InterruptedException {
        String command = "kill -" + name + " " + process.handle().pid();
        checkState(new ProcessBuilder("bash", "-c", command).start().waitFor() == 0, "this failed: %s", command);
    }
}
