package dev.tessera.ingest.json;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.Table;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.row.Reject;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest {
    private static final String LINES = "{\"n\":1.10,\"s\":\"é\"}\n{\"n\":2}\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                LINES,
                "\uFEFF{\"n\":1.10,\"s\":\"é\"}\r\n\r\n \r\n{\"n\":2}",
                "{\"n\":1.10,\"s\":\"é\"}\r{\"n\":2}\r",
                "[{\"n\":1.10,\"s\":\"é\"},\n{\"n\":2}]",
                "{\n  \"n\": 1.10,\n  \"s\": \"é\"\n}\n{\n  \"n\": 2\n}\n"
            })
    void readsFilesAsTheyAreSaved(String text) throws IOException {
        assertThat(Reading.inSplits(table(Files.writeString(folder.resolve("a.json"), text)), 7)
                        .rows())
                .containsExactly("1.10|é", "2.00|NULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[{\"n\":1},", "[{\"n\":1,", "[{\"n\":", "[{\"n\":1}", "[{\"s\":\"te"})
    void aDocumentThatEndsEarlyIsCutShort(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("a.json"), text);
        assertThatThrownBy(() -> Reading.of(table(file))).hasMessageEndingWith("line 1: the JSON is cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[{\"n\":1},]", "[{\"n\":1}] more"})
    void aDocumentWithAFaultAtItsEndIsNotValid(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("a.json"), text);
        assertThatThrownBy(() -> Reading.of(table(file))).hasMessageContaining("line 1: not valid JSON");
    }

    @Test
    void readsGzipAndUtf16InOnePiece() throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("a.jsonl.gz")))) {
            out.write(LINES.getBytes(UTF_8));
        }
        Files.writeString(folder.resolve("b.jsonl"), LINES, UTF_16);
        Reading reading = Reading.inSplits(table(folder), 7);
        assertThat(reading.rows()).containsExactly("1.10|é", "2.00|NULL", "1.10|é", "2.00|NULL");
        assertThat(reading.splits()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(longs = {100_000, Long.MAX_VALUE})
    void aRejectNamesItsLineInTheWholeFile(long splitBytes) throws IOException {
        Path file =
                Files.writeString(folder.resolve("a.jsonl"), "{\"n\":1}\r\n".repeat(70_000) + "\n{\"n\":\"12x\"}\n");
        Reading reading = Reading.inSplits(table(file), splitBytes);
        assertThat(reading.rows()).hasSize(70_000);
        assertThat(reading.rejects())
                .containsExactly(new Reject(
                        file + ", row 70002", "column n: '12x' is not a valid decimal(9,2)", "{\"n\":\"12x\"}"));
    }

    @Test
    void anEndlessLineIsOneReject() throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.jsonl"), LINES + "x".repeat(3 * Limits.RECORD_BYTES) + "\n" + LINES);
        Reading reading = Reading.of(table(file));
        assertThat(reading.rows()).hasSize(4);
        assertThat(reading.rejects()).singleElement().asString().endsWith("row 3: " + Limits.RECORD_TOO_LARGE);
    }

    @Test
    void aBadValueAtAnotherTimeIsNotThisBuildsConcern() throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.jsonl"), "{\"n\":\"x\",\"ts\":\"2024-03-01\"}\n{\"n\":\"y\",\"ts\":\"2024-03-02\"}");
        Reading reading = Reading.within(
                Tables.of(file, "ts date", "n int"), ZoneOffset.UTC, Tables.days("2024-03-02", "2024-03-03"));
        assertThat(reading.rejects()).singleElement().asString().contains("row 2", "'y'");
    }

    private static Table table(Path location) {
        return Tables.of(location, "n decimal(9,2)", "s string");
    }
}
