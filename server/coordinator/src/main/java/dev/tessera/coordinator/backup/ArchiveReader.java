package dev.tessera.coordinator.backup;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import dev.tessera.client.BackupFormat;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/** Reads a {@link BackupFormat} archive that starts with its checksums, and hands out only what passes them. */
final class ArchiveReader implements Closeable {
    /** Room for about a million files. */
    private static final int MAX_CHECKSUM_BYTES = 192 << 20;

    private final InputStream in;
    private final ZipInputStream zip;
    private final Map<String, String> checksums;

    private interface Reading<T> {
        T read() throws IOException;
    }

    ArchiveReader(InputStream in) throws IOException {
        this.in = in;
        this.zip = new ZipInputStream(in);
        byte[] list = entry(BackupFormat.CHECKSUMS, () -> zip.readNBytes(MAX_CHECKSUM_BYTES + 1));
        if (list.length > MAX_CHECKSUM_BYTES) {
            throw new TesseraException(
                    ErrorCode.LIMIT_EXCEEDED,
                    BackupFormat.CHECKSUMS + " is larger than the limit of " + (MAX_CHECKSUM_BYTES >> 20) + " MB");
        }
        this.checksums = BackupFormat.checksums(list);
    }

    void requireListed(String name) {
        if (!checksums.containsKey(name)) {
            throw BackupFormat.damaged(BackupFormat.CHECKSUMS + " does not list " + name);
        }
    }

    /** Saves the next entry, which must be the one of this name. */
    void save(String name, Path file) throws IOException {
        requireListed(name);
        HashingInputStream content = new HashingInputStream(Hashing.sha256(), zip);
        entry(name, () -> Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING));
        if (!content.hash().toString().equals(checksums.get(name))) {
            throw BackupFormat.damaged(name + " fails its checksum");
        }
    }

    /** Reads to the end first, because most clients hear a reply only once they have sent everything. */
    @Override
    public void close() throws IOException {
        try (zip) {
            in.transferTo(OutputStream.nullOutputStream());
        }
    }

    private <T> T entry(String name, Reading<T> reading) throws IOException {
        try {
            ZipEntry entry = zip.getNextEntry();
            if (entry == null || !entry.getName().equals(name)) {
                throw BackupFormat.damaged(name + " is missing or out of order");
            }
            return reading.read();
        } catch (ZipException | EOFException e) {
            throw BackupFormat.damaged(name + " did not arrive whole (" + e.getMessage() + ")");
        }
    }
}
