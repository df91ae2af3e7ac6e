package dev.tessera.store.blob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Deleted files that this process still maps, and which so keep their room on disk. Java unmaps a file only when it
 * collects the buffer, and a server with a roomy heap may not collect its old objects for weeks. Only Linux lists them.
 */
public final class DeletedMappings {
    private static final Path MAPPINGS = Path.of("/proc/self/maps");
    private static final Pattern DELETED = Pattern.compile("(\\p{XDigit}+)-(\\p{XDigit}+) r--s .* \\(deleted\\)");
    private static final int HEXADECIMAL = 16;

    private DeletedMappings() {}

    /** Releases those that are no longer in use, if they are worth the pause of a full collection. */
    public static void releaseAbove(long bytes) {
        if (bytes() > bytes) {
            System.gc();
        }
    }

    private static long bytes() {
        if (Files.notExists(MAPPINGS)) {
            return 0;
        }
        try (Stream<String> mappings = Files.lines(MAPPINGS, ISO_8859_1)) {
            return mappings.map(DELETED::matcher)
                    .filter(Matcher::matches)
                    .mapToLong(range -> Long.parseUnsignedLong(range.group(2), HEXADECIMAL)
                            - Long.parseUnsignedLong(range.group(1), HEXADECIMAL))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
