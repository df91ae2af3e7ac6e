package dev.tessera.ingest.orc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OrcFormatTest {
    private static final int ROWS_A_DAY = 1000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"NONE", "ZLIB", "SNAPPY", "ZSTD", "LZ4"})
    void readsEveryStripeOnce(CompressionKind codec) throws IOException {
        Table table = Tables.of(
                write(codec), "ts timestamp", "S string", "small decimal(9,2)", "wide decimal(30,2)", "g.x double");
        Reading reading = Reading.inSplits(table, 500);
        assertThat(reading.splits()).isGreaterThan(1);
        assertThat(reading.rows())
                .hasSize(3 * ROWS_A_DAY)
                .doesNotHaveDuplicates()
                .startsWith(
                        "2024-03-01 00:00:00.000005|NULL|0.00|0.00|NULL",
                        "2024-03-01 00:00:01.000005|é1|-0.10|-0.10|0.5");
    }

    @Test
    void infersColumnsAndSkipsStripesByTime() throws IOException {
        Table table = Tables.inferred(write(CompressionKind.ZLIB));
        assertThat(table.columns())
                .map(column -> column.name() + " " + column.type())
                .containsExactly("ts timestamp", "s string", "small decimal(9,2)", "wide decimal(30,2)", "n bigint");
        assertThat(Reading.within(table, ZoneId.of("Asia/Tokyo"), Tables.days("2024-03-02", "2024-03-03"))
                        .rows())
                .hasSize(ROWS_A_DAY)
                .allMatch(row -> row.startsWith("2024-03-02 00:"));
    }

    @Test
    void aRejectNamesItsRowInTheWholeFile() throws IOException {
        Reading reading = Reading.inSplits(Tables.of(write(CompressionKind.NONE), "n int"), 500);
        assertThat(reading.rejects()).singleElement().asString().contains("a.orc, row 2008", "column n");
    }

    @Test
    void anInstantIsConvertedAndAFileMayHaveNoRows() throws IOException {
        TypeDescription schema = TypeDescription.fromString("struct<ts:timestamp with local time zone>");
        for (int rows = 0; rows < 2; rows++) {
            Path file = folder.resolve(rows + ".orc");
            try (Writer writer = OrcFile.createWriter(
                    new org.apache.hadoop.fs.Path(file.toUri()),
                    OrcFile.writerOptions(new Configuration(false)).setSchema(schema))) {
                VectorizedRowBatch batch = schema.createRowBatch();
                ((TimestampColumnVector) batch.cols[0]).time[0] =
                        Instant.parse("2024-03-01T20:00:00Z").toEpochMilli();
                batch.size = rows;
                writer.addRowBatch(batch);
            }
        }
        assertThat(Reading.within(Tables.inferred(folder), ZoneId.of("Asia/Tokyo"), TimeRange.ALL)
                        .rows())
                .containsExactly("2024-03-02 05:00:00");
    }

    /** Both writers name their calendar. Without that name, it is told by the writer: 0 is Java's, and 1 the C++ one. */
    @ParameterizedTest
    @CsvSource({"true, ", "false, ", "false, 0", "true, 1"})
    void oldDatesAreReadInTheWritersCalendar(boolean proleptic, Integer writerId) throws IOException {
        TypeDescription schema = TypeDescription.fromString("struct<d:date,ts:timestamp>");
        Path file = folder.resolve("a.orc");
        List<String> days = List.of("0001-01-01", "1000-01-01", "9999-12-31");
        try (Writer writer = OrcFile.createWriter(
                new org.apache.hadoop.fs.Path(file.toUri()),
                OrcFile.writerOptions(new Configuration(false))
                        .setSchema(schema)
                        .compress(CompressionKind.NONE)
                        .useUTCTimestamp(true)
                        .setProlepticGregorian(proleptic))) {
            for (String day : days) {
                VectorizedRowBatch batch = schema.createRowBatch();
                DateColumnVector dates = (DateColumnVector) batch.cols[0];
                TimestampColumnVector times = (TimestampColumnVector) batch.cols[1];
                times.setIsUTC(true);
                dates.changeCalendar(true, false);
                times.changeCalendar(true, false);
                dates.vector[0] = LocalDate.parse(day).toEpochDay();
                times.time[0] = dates.vector[0] * 86_400_000;
                batch.size = 1;
                writer.addRowBatch(batch);
                writer.writeIntermediateFooter();
            }
        }
        if (writerId != null) {
            dropCalendar(file, writerId);
        }
        assertThat(Reading.of(Tables.inferred(file)).rows())
                .isEqualTo(
                        days.stream().map(day -> day + "|" + day + " 00:00:00").toList());
        for (String time : List.of("d date", "ts timestamp")) {
            assertThat(Reading.within(Tables.of(file, time), ZoneId.of("UTC"), Tables.days("1000-01-01", "1000-01-02"))
                            .rows())
                    .singleElement()
                    .asString()
                    .startsWith("1000-01-01");
        }
    }

    private static void dropCalendar(Path file, int writerId) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int end = bytes.length - 1 - bytes[bytes.length - 1];
        OrcProto.PostScript script = OrcProto.PostScript.parseFrom(Arrays.copyOfRange(bytes, end, bytes.length - 1));
        int start = end - (int) script.getFooterLength();
        byte[] footer = OrcProto.Footer.parseFrom(Arrays.copyOfRange(bytes, start, end)).toBuilder()
                .clearCalendar()
                .setWriter(writerId)
                .build()
                .toByteArray();
        byte[] tail = script.toBuilder().setFooterLength(footer.length).build().toByteArray();
        Files.write(file, Bytes.concat(Arrays.copyOf(bytes, start), footer, tail, new byte[] {(byte) tail.length}));
    }

    private Path write(CompressionKind codec) throws IOException {
        TypeDescription schema = TypeDescription.fromString(
                "struct<ts:timestamp,s:string,small:decimal(9,2),wide:decimal(30,2),g:struct<x:double>,n:bigint>");
        Path file = folder.resolve("at 10:00").resolve("a.orc");
        OrcFile.WriterOptions options = OrcFile.writerOptions(new Configuration(false))
                .setSchema(schema)
                .compress(codec)
                .useUTCTimestamp(true);
        try (Writer writer = OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toUri()), options)) {
            for (int day = 0; day < 3; day++) {
                VectorizedRowBatch batch = schema.createRowBatch(ROWS_A_DAY);
                while (batch.size < ROWS_A_DAY) {
                    fill(batch, day, batch.size++);
                }
                writer.addRowBatch(batch);
                writer.writeIntermediateFooter();
            }
        }
        return file;
    }

    private static void fill(VectorizedRowBatch batch, int day, int row) {
        TimestampColumnVector times = (TimestampColumnVector) batch.cols[0];
        times.setIsUTC(true);
        times.time[row] = LocalDate.of(2024, 3, 1 + day).toEpochDay() * 86_400_000 + row * 1000L;
        times.nanos[row] = 5000;
        ((BytesColumnVector) batch.cols[1]).setVal(row, ("é" + row % 5).getBytes(UTF_8));
        ((DecimalColumnVector) batch.cols[2]).set(row, HiveDecimal.create(BigDecimal.valueOf(-row, 1)));
        ((DecimalColumnVector) batch.cols[3]).set(row, HiveDecimal.create(BigDecimal.valueOf(-row, 1)));
        ((DoubleColumnVector) ((StructColumnVector) batch.cols[4]).fields[0]).vector[row] = row / 2.0;
        ((LongColumnVector) batch.cols[5]).vector[row] = day == 2 && row == 7 ? Long.MAX_VALUE : row;
        for (int column : new int[] {1, 4}) {
            batch.cols[column].noNulls = false;
            batch.cols[column].isNull[row] = row % 5 == 0;
        }
    }
}
