package dev.tessera.system.harness;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A server in a process of its own, started by {@code bin/tessera serve --config}. */
public final class ConfiguredServer extends TestServer {
    private final Path config;
    private ChildProcess process;
    private ServerAddress location;
    private int starts;

    public ConfiguredServer(Path folder, String config) throws IOException, InterruptedException {
        super(Files.createDirectories(folder));
        this.config = write("config.yaml", config);
        start();
    }

    /** Kills it, deletes its cache folder and starts it again. */
    public void restartCold() throws IOException, InterruptedException {
        process.kill();
        MoreFiles.deleteRecursively(folder.resolve("home/cache"), RecursiveDeleteOption.ALLOW_INSECURE);
        start();
    }

    @Override
    public ServerAddress location() {
        return location;
    }

    @Override
    public void close() {
        process.kill();
    }

    private void start() throws IOException, InterruptedException {
        Path home = folder.resolve("home");
        Files.deleteIfExists(ServerAddress.addressFile(home));
        process = Launcher.current()
                .start(
                        folder.resolve("server-" + ++starts + ".log"),
                        Map.of("TESSERA_HOME", home.toString()),
                        "serve",
                        "--http-port=0",
                        "--pg-port=0",
                        "--config=" + config);
        location = process.awaitServer(home);
    }
}
