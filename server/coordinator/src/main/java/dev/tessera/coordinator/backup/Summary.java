package dev.tessera.coordinator.backup;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.client.BackupFormat;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;

/**
 * A backup in a few figures: the content of {@link BackupFormat#SUMMARY}.
 *
 * @param migrations those that its catalog has had
 * @param stores the names of the stores that its files lie in or its cubes ask for
 * @param files how many it holds from them
 */
public record Summary(int format, Instant created, Set<String> migrations, Set<String> stores, int cubes, int files) {
    /** Far more than a summary ever takes. */
    public static final int MAX_BYTES = 1 << 20;

    static byte[] bytesOf(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MAX_BYTES);
        }
    }

    static Summary read(byte[] file, Json json) {
        try {
            JsonNode tree = json.mapper().readTree(file);
            // Before the rest, which a later format may have changed.
            if (tree.path("format").asInt() > BackupFormat.VERSION) {
                throw tooNew();
            }
            return json.mapper()
                    .readerFor(Summary.class)
                    .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .readValue(file);
        } catch (IOException e) {
            throw BackupFormat.damaged(BackupFormat.SUMMARY + " cannot be read");
        }
    }

    static TesseraException tooNew() {
        return new TesseraException(
                ErrorCode.INVALID_REQUEST, "The backup was made by a later release of Tessera than this server's");
    }
}
