package dev.tessera.system.harness;

import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A server in a process of its own, which a test can kill. It and its commands go through {@code bin/tessera}. */
public final class LaunchedServer extends TestServer {
    private final Launcher launcher = Launcher.current();
    private ChildProcess process;
    private ServerAddress location;
    private int starts;

    LaunchedServer(Path folder) throws IOException, InterruptedException {
        super(folder);
        start();
    }

    public Path home() {
        return folder.resolve("home");
    }

    public void start() throws IOException, InterruptedException {
        process = launcher.startServer(home(), folder.resolve("server-" + ++starts + ".log"));
        location = process.awaitServer(home());
    }

    /** With SIGKILL. */
    public void kill() {
        process.kill();
    }

    @Override
    public ServerAddress location() {
        return location;
    }

    @Override
    public String run(String... arguments) throws IOException, InterruptedException {
        return launcher.start(folder.resolve("command.log"), Map.of("TESSERA_HOME", home().toString()), arguments)
                .awaitSuccess();
    }

    @Override
    public void close() {
        process.close();
    }
}
