package dev.tessera.ingest.files;

import com.google.common.base.Splitter;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Lets through only paths within some folders. A local path must lie there both as written and once links are followed;
 * that is checked at every use, since links can change. The refusal is the same whether or not the file exists.
 *
 * @param folders absolute paths or URIs
 */
public record ConfinedFiles(FileStore store, List<String> folders) implements FileStore {

    @Override
    public Optional<Entry> find(String path) throws IOException {
        check(path);
        return store.find(path);
    }

    @Override
    public List<Entry> list(String folder) throws IOException {
        check(folder);
        List<Entry> entries = store.list(folder);
        entries.forEach(entry -> check(entry.path()));
        return entries;
    }

    @Override
    public InputStream open(String path, long offset) throws IOException {
        check(path);
        return store.open(path, offset);
    }

    private void check(String path) {
        check(folders, path);
    }

    /** Fails with {@link ErrorCode#FORBIDDEN} for a path outside the folders. A glob counts as its literal path. */
    public static void check(List<String> folders, String path) {
        boolean climbs = Splitter.on('/').splitToList(path).contains("..");
        if (climbs || folders.stream().noneMatch(folder -> holds(folder, path))) {
            throw new TesseraException(
                    ErrorCode.FORBIDDEN,
                    path
                            + " is not within the paths that the project may read; the server's admin adds one with `tessera projects allow`");
        }
    }

    private static boolean holds(String folder, String path) {
        if (!LocalFiles.handles(folder) || !LocalFiles.handles(path)) {
            return (path + "/").startsWith(folder.endsWith("/") ? folder : folder + "/");
        }
        try {
            Path root = LocalFiles.local(folder);
            Path file = LocalFiles.local(path);
            Path realRoot = followed(root);
            return (file.startsWith(root) || file.startsWith(realRoot))
                    && followed(file).startsWith(realRoot);
        } catch (IOException | InvalidPathException leadsNowhere) {
            return false;
        }
    }

    /** The absolute path with the links followed in as much of it as exists. */
    public static Path followed(Path path) throws IOException {
        Path existing = path;
        while (existing.getParent() != null && !Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
            existing = existing.getParent();
        }
        return existing.toRealPath().resolve(existing.relativize(path));
    }
}
