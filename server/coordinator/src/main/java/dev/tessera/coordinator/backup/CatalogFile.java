package dev.tessera.coordinator.backup;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.client.BackupFormat;
import dev.tessera.store.catalog.Database;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A backup's catalog, in a temporary folder that only the server's user can enter. */
final class CatalogFile implements Closeable {
    private final Path folder;

    CatalogFile(Path scratch) throws IOException {
        this.folder = Files.createTempDirectory(scratch, "backup-");
    }

    Path path() {
        return folder.resolve(BackupFormat.CATALOG);
    }

    /** Also brings the catalog of an earlier release up to date. The file is whole again once the database is closed. */
    Database open() {
        return Database.sqlite(path());
    }

    /** A place beside the catalog for one other file. */
    Path spool() {
        return folder.resolve("spool");
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
