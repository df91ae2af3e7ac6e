package dev.tessera.ingest.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.Dataset;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompressionTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"a.deflate, false", "a, false", "a.gz, true", "a, true"})
    void everyStreamOfAFileIsRead(String name, boolean gzip) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        for (int first = 0; first < 1000; first += 100) {
            file.write(stream(gzip, first, first + 100));
            file.write(stream(gzip, 0, 0));
        }
        assertThat(Reading.inSplits(table(name, file.toByteArray()), 500).rows())
                .isEqualTo(IntStream.range(0, 1000).mapToObj(Integer::toString).toList());
    }

    @ParameterizedTest
    @CsvSource({"a.deflate, false", "a.gz, true"})
    void aFileCutAnywhereInAStreamFails(String name, boolean gzip) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(stream(gzip, 0, 500));
        int first = file.size();
        file.write(stream(gzip, 0, 5));
        for (int length = first + 1; length < file.size(); length++) {
            Table cut = table(name, Arrays.copyOf(file.toByteArray(), length));
            assertThatThrownBy(() -> Reading.of(cut)).hasMessageContainingAll(name, "cut short");
        }
    }

    @ParameterizedTest
    @CsvSource({"a, BZh91AY&SY, bzip2", "a, (µ/ý, Zstandard", "a, ý7zXZ, xz", "a.lzo_deflate, x, .lzo_deflate"})
    void otherCompressionIsNotTakenForText(String name, String start, String kind) throws IOException {
        Table table = table(name, (start + "\n1\n2").getBytes(ISO_8859_1));
        assertThatThrownBy(() -> Reading.of(table)).hasMessageContaining(kind);
    }

    private Table table(String name, byte[] bytes) throws IOException {
        Path file = Files.write(folder.resolve(name), bytes);
        return Tables.of(Tables.source(new Dataset.Files(file.toString(), "csv", false, ",", "UTF-8")), "n string");
    }

    private static byte[] stream(boolean gzip, int from, int to) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = gzip ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
            for (int n = from; n < to; n++) {
                out.write((n + "\n").getBytes(ISO_8859_1));
            }
        }
        return bytes.toByteArray();
    }
}
