package dev.tessera.system.harness;

import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Path;

/** A sandbox server in a process of its own. */
abstract class Sandbox implements AutoCloseable {
    private final ChildProcess process;
    private final String address;

    Sandbox(String kind, Path folder) throws IOException, InterruptedException {
        process = Launcher.current().startSandbox(kind, folder);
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
