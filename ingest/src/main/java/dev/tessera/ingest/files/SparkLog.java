package dev.tessera.ingest.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.ingest.files.FileStore.Entry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The files that a Spark stream has committed to a folder. Failed attempts leave others beside them.
 *
 * <p>{@code _spark_metadata} has a file for each batch, named by its number: the line {@code v1}, then a JSON object for
 * each data file. One named like {@code 9.compact} also repeats all batches before it.
 */
final class SparkLog {
    static final String FOLDER = "_spark_metadata";
    private static final String COMPACT = ".compact";

    private final String root;

    /** By folder below the root, such as {@code /dt=2024-03-01}, the names of its files. */
    private final SetMultimap<String, String> committed = HashMultimap.create();

    SparkLog(FileStore store, String root) throws IOException {
        this.root = root;
        NavigableMap<Long, Entry> batches = new TreeMap<>();
        long first = 0;
        for (Entry file : store.list(root + "/" + FOLDER)) {
            if (file.name().matches("\\d{1,18}(\\.compact)?")) {
                long batch = Long.parseLong(file.name().replace(COMPACT, ""));
                batches.merge(batch, file, (one, other) -> one.name().endsWith(COMPACT) ? one : other);
                first = file.name().endsWith(COMPACT) ? Math.max(first, batch) : first;
            }
        }
        ObjectMapper json = new ObjectMapper();
        for (long batch = first; !batches.isEmpty() && batch <= batches.lastKey(); batch++) {
            Entry file = batches.get(batch);
            if (file == null) {
                throw unusable("lacks batch " + batch);
            }
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(store.open(file.path(), 0), UTF_8))) {
                if (!"v1".equals(lines.readLine())) {
                    throw unusable("has a batch, " + file.name() + ", that does not start with v1");
                }
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (!line.isBlank()) {
                        apply(json.readTree(line));
                    }
                }
            } catch (JsonProcessingException | IllegalArgumentException e) {
                throw new TesseraException(
                        ErrorCode.INVALID_DATA, "Cannot read " + file.path() + ": it is damaged or cut short", e);
            }
        }
    }

    /** The names of the committed files of a folder, which is the root or lies below it. */
    Set<String> filesIn(String folder) {
        return committed.get(folder.substring(root.length()));
    }

    TesseraException unusable(String problem) {
        return new TesseraException(
                ErrorCode.INVALID_DATA,
                "Spark's log of committed files, " + root + "/" + FOLDER + ", " + problem
                        + "; restore what is missing, or remove the log if every file in the folder counts");
    }

    /** The folder may have been moved since, so only the partition folders and the name of a logged path are used. */
    private void apply(JsonNode entry) {
        String path = URI.create(entry.required("path").asText()).getPath();
        List<String> names = List.of(String.valueOf(path).split("/", -1));
        int last = names.size() - 1;
        String folder = "";
        for (int at = last - 1; at >= 0 && names.get(at).contains("=") && !root.endsWith("/" + names.get(at)); at--) {
            folder = "/" + names.get(at) + folder;
        }
        if (entry.path("action").asText().equals("delete")) {
            committed.remove(folder, names.get(last));
        } else {
            committed.put(folder, names.get(last));
        }
    }
}
