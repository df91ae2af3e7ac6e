package dev.tessera.coordinator.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import dev.tessera.client.BackupFormat;
import dev.tessera.core.segment.Blob;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes the entries of a {@link BackupFormat} archive, and keeps their checksums for its end. */
final class ArchiveWriter {
    private static final int READ_BYTES = 4 << 20;

    private final ZipOutputStream zip;
    private final StringBuilder checksums = new StringBuilder();

    ArchiveWriter(OutputStream out) {
        this.zip = new ZipOutputStream(out);
        // Parts are packed already.
        zip.setLevel(Deflater.NO_COMPRESSION);
    }

    void add(String name, Blob content) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        HashingOutputStream hashing = new HashingOutputStream(Hashing.sha256(), zip);
        WritableByteChannel channel = Channels.newChannel(hashing);
        for (long at = 0; at < content.length(); at += READ_BYTES) {
            channel.write(content.read(at, (int) Math.min(READ_BYTES, content.length() - at)));
        }
        checksums.append(BackupFormat.checksumLine(name, hashing.hash().toString()));
    }

    void finish() throws IOException {
        end(BackupFormat.CHECKSUMS, checksums.toString().getBytes(UTF_8));
    }

    /** Ends an archive that cannot be finished. */
    void abandon(byte[] error) throws IOException {
        end(BackupFormat.ERROR, error);
    }

    private void end(String name, byte[] content) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(content);
        zip.close();
    }
}
