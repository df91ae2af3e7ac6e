package dev.tessera.sandbox.process;

import static java.util.Objects.requireNonNull;

import dev.tessera.client.ServerAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs {@code bin/tessera} commands as child processes, none of which outlives this JVM. */
public record Launcher(Path script) {
    /**
     * The command takes over the shell's process id, and a watcher kills it when the pipe from this JVM closes. Unlike
     * a shutdown hook, that also happens when the JVM is killed.
     */
    private static final String TIED_TO_PARENT =
            "exec 3<&0; (read -r -u 3; kill -KILL $$) >/dev/null 2>&1 & exec \"$@\" </dev/null 3<&-";

    /** The launcher that started this JVM, or that the build named. */
    public static Launcher current() {
        return new Launcher(Path.of(requireNonNull(System.getProperty("tessera.launcher"), "tessera.launcher")));
    }

    /** For other programs than Tessera's: this JVM's own {@code java}. */
    public static Launcher java() {
        return new Launcher(Path.of(System.getProperty("java.home"), "bin", "java"));
    }

    /** Starts a command that sees these variables and no server of the user's, with all its output going to the log. */
    public ChildProcess start(Path log, Map<String, String> variables, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("bash", "-c", TIED_TO_PARENT, "tessera", script.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(List.of("TESSERA_HOME", "TESSERA_URL", "TESSERA_TOKEN"));
        builder.environment().putAll(variables);
        return new ChildProcess("tessera " + String.join(" ", arguments), builder.start(), log);
    }

    /** Starts {@code sandbox KIND} on a free port; {@link ChildProcess#awaitAddress} waits until it is ready. */
    public ChildProcess startSandbox(String kind, Path directory) throws IOException {
        Path log = Files.createDirectories(directory).resolve("output.log");
        return start(log, Map.of(), "sandbox", kind, "--port", "0", "--dir", directory.toString());
    }

    /** Starts {@code serve} on free ports; {@link ChildProcess#awaitServer} waits until it is ready. */
    public ChildProcess startServer(Path home, Path log) throws IOException {
        return startServer(home, log, 0);
    }

    /** The same on a given HTTP port, with more options. */
    public ChildProcess startServer(Path home, Path log, int httpPort, String... options) throws IOException {
        Files.deleteIfExists(ServerAddress.addressFile(home));
        List<String> arguments =
                new ArrayList<>(List.of("serve", "--http-port", Integer.toString(httpPort), "--pg-port", "0"));
        arguments.addAll(List.of(options));
        return start(log, Map.of("TESSERA_HOME", home.toString()), arguments.toArray(String[]::new));
    }
}
