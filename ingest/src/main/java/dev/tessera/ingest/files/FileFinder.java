package dev.tessera.ingest.files;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.ingest.files.FileStore.Entry;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;

/**
 * Finds the data files under a location. Empty files, names that start with {@code _} or {@code .}, and files
 * that {@link CommitLogs} rule out are skipped.
 */
public final class FileFinder {
    private final FileStore store;
    private final CommitLogs logs;
    private final Predicate<String> wantsFolder;
    private final Map<String, Entry> found = new TreeMap<>();
    private boolean matched;

    /** Only folders whose path passes the test are entered. */
    public FileFinder(FileStore store, CommitLogs logs, Predicate<String> wantsFolder) {
        this.store = store;
        this.logs = logs;
        this.wantsFolder = wantsFolder;
    }

    /** Adds a file, or all that a folder holds; false if there is no such thing. */
    public boolean addPath(String path) throws IOException {
        Optional<Entry> entry = store.find(path);
        if (entry.isPresent()) {
            if (!entry.get().folder()) {
                logs.requireCommitted(entry.get());
            }
            add(entry.get());
        }
        return entry.isPresent();
    }

    /** Adds what a glob matches, in which {@code **} stands for any folders; false if nothing does. */
    public boolean addGlob(String glob) throws IOException {
        List<String> names = List.of(glob.split("/", -1));
        int plain = (int)
                names.stream().takeWhile(name -> !name.matches(".*[*?\\[{].*")).count();
        Optional<Entry> root = store.find(String.join("/", names.subList(0, plain)) + "/");
        if (plain < names.size() && root.isPresent()) {
            match(root.get(), names.subList(plain, names.size()));
        }
        return matched;
    }

    /** In order of their paths. */
    public List<Entry> files() {
        return List.copyOf(found.values());
    }

    private void match(Entry entry, List<String> patterns) throws IOException {
        if (patterns.isEmpty() || patterns.equals(List.of(""))) {
            matched = true;
            add(entry);
        } else if (entry.folder()) {
            List<String> rest = patterns.subList(1, patterns.size());
            boolean anyDepth = patterns.get(0).equals("**");
            if (anyDepth) {
                match(entry, rest);
            }
            PathMatcher matcher = matcher(patterns.get(0));
            for (Entry child : children(entry)) {
                if (matcher.matches(Path.of(child.name()))) {
                    match(child, anyDepth ? patterns : rest);
                }
            }
        }
    }

    private void add(Entry entry) throws IOException {
        if (entry.folder()) {
            for (Entry child : children(entry)) {
                add(child);
            }
        } else if (entry.length() > 0) {
            found.put(entry.path(), entry);
        }
    }

    private List<Entry> children(Entry folder) throws IOException {
        if (!wantsFolder.test(folder.path())) {
            matched = true;
            return List.of();
        }
        return logs.committed(folder, store).stream()
                .filter(child -> !child.name().startsWith("_") && !child.name().startsWith("."))
                .toList();
    }

    private static PathMatcher matcher(String pattern) {
        try {
            return FileSystems.getDefault().getPathMatcher("glob:" + pattern);
        } catch (PatternSyntaxException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_CUBE, "'" + pattern + "' is not a valid glob: " + e.getDescription(), e);
        }
    }
}
