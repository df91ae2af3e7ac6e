package dev.tessera.system.harness;

import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A real metastore. */
public final class Hive extends Sandbox {
    private final Path log;

    Hive(Path folder) throws IOException, InterruptedException {
        super("metastore", folder);
        log = folder.resolve("add-table.log");
    }

    /** Registers the folder as {@code db.table}, or adds its new partitions. */
    public void addTable(String table, Path folder) throws IOException, InterruptedException {
        Launcher.current()
                .start(log, Map.of(), "sandbox", "add-table", table, folder.toString(), "--metastore", address())
                .awaitSuccess();
    }
}
