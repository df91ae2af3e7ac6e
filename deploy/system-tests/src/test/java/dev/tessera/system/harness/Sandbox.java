package dev.tessera.system.harness;

import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A sandbox server in a process of its own. */
abstract class Sandbox implements AutoCloseable {
    private final ChildProcess process;
    private final String address;

    Sandbox(String kind, Path folder) throws IOException, InterruptedException {
        // The variable also reaches the JVMs that the sandbox starts.
        process = Launcher.current()
                .start(
                        folder.resolve("output.log"),
                        Map.of("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"),
                        "sandbox",
                        kind,
                        "--port=0",
                        "--dir=" + folder);
        address = process.awaitAddress();
    }

    /** As a cube file names it. */
    public final String address() {
        return address;
    }

    @Override
    public final void close() {
        process.kill();
    }
}
