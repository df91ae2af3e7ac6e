package dev.tessera.coordinator.flink;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** {@code tessera-jobs.jar} on a cluster. It is uploaded once, under a name that tells installation and content. */
final class JobsJar {
    private static final int HASH_DIGITS = 16;

    private final Path file;
    private final String prefix;
    private final FlinkRest rest;
    private final Supplier<String> version = Suppliers.memoize(this::hash);

    JobsJar(Path file, String owner, FlinkRest rest) {
        this.file = file;
        this.prefix = "tessera-jobs-" + owner + "-";
        this.rest = rest;
    }

    /** Slow the first time. */
    String version() {
        return version.get();
    }

    /** Asks each time, since a job manager loses its uploads when it restarts. Removes those of other releases. */
    synchronized FlinkRest.UploadedJar uploaded() {
        String name = prefix + version() + ".jar";
        FlinkRest.UploadedJar found = null;
        for (FlinkRest.UploadedJar jar : rest.jars()) {
            if (jar.name().equals(name)) {
                found = jar;
            } else if (jar.name().startsWith(prefix)) {
                rest.delete(jar);
            }
        }
        return found == null ? rest.upload(file, name) : found;
    }

    private String hash() {
        try {
            return MoreFiles.asByteSource(file)
                    .hash(Hashing.sha256())
                    .toString()
                    .substring(0, HASH_DIGITS);
        } catch (IOException e) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE,
                    "Cannot read " + file + ", which Flink needs; `flink.jar` says where it is",
                    e);
        }
    }
}
