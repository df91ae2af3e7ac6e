package dev.tessera.ingest.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.row.Reject;
import dev.tessera.testing.DuckDb;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetFormatTest {
    private static DuckDb duck;

    @TempDir
    Path folder;

    @BeforeAll
    static void makeRowsOfEveryType() throws SQLException {
        duck = DuckDb.singleThreaded();
        duck.execute("""
                CREATE TABLE every AS SELECT
                  i % 3 = 0 AS b, (i % 100 - 50)::TINYINT AS tiny, nullif(i % 7, 3)::INT AS few, i * 1000003 - 5 AS many,
                  (4000000000 + i)::UINTEGER AS u32, hash(i) AS u64, nullif(i % 11, 0) / 8 + i AS d,
                  ((i - 99) / 100)::DECIMAL(8,2) AS d8, ((i - 99) * 1234.567)::DECIMAL(18,3) AS d18,
                  CASE WHEN i % 5 > 0 THEN ((i - 99)::DECIMAL(38,4) * 98765432109876543210) END AS d38,
                  ['é', '', NULL, 'tea'][1 + i % 4] AS word, CASE WHEN i % 9 > 0 THEN 'u' || hash(i) END AS id,
                  DATE '1969-12-01' + (i % 400)::INT AS day, TIMESTAMP '2024-03-01' + to_microseconds(i * 1001) AS ts,
                  (TIMESTAMP '2024-03-01' + to_milliseconds(i))::TIMESTAMP_MS AS ms, NULL::INT AS nothing,
                  md5(i::VARCHAR)::UUID AS uuid
                FROM range(5000) t(i)""");
    }

    @AfterAll
    static void stop() throws SQLException {
        duck.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMPRESSION uncompressed", "COMPRESSION snappy, PARQUET_VERSION v2", "COMPRESSION gzip",
                "COMPRESSION zstd, PARQUET_VERSION v2", "COMPRESSION lz4_raw", "COMPRESSION brotli"
            })
    void readsWhatDuckDbWrites(String options) throws SQLException {
        Path file = write("FROM every", ", ROW_GROUP_SIZE 2048, " + options);
        Reading reading = Reading.inSplits(Tables.inferred(file), 30_000);
        assertThat(reading.splits()).isGreaterThan(1);
        assertThat(reading.rows()).isEqualTo(Reading.rows(duck, "FROM every"));
    }

    @ParameterizedTest
    @CsvSource({"PARQUET_1_0, SNAPPY", "PARQUET_2_0, GZIP"})
    void readsSmallPagesAndDictionariesThatOverflow(WriterVersion version, CompressionCodecName codec)
            throws Exception {
        MessageType schema = MessageTypeParser.parseMessageType("""
                message m { required int64 n; optional binary s (STRING); optional boolean b; optional float f;
                  optional binary d (DECIMAL(20,2)); optional group g { optional int32 x; } }""");
        Path file = folder.resolve("a.parquet");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .withWriterVersion(version)
                .withCompressionCodec(codec)
                .withPageRowCountLimit(700)
                .withDictionaryPageSize(4096)
                .build()) {
            for (int i = 0; i < 40_000; i++) {
                Group row = new SimpleGroup(schema).append("n", (long) i * i);
                if (i % 3 > 0 && i / 2000 != 4) {
                    row.append("s", "v" + (i < 20_000 ? i % 10 : i))
                            .append("b", i % 5 == 0)
                            .append("f", i / 4f);
                    row.append(
                            "d",
                            Binary.fromConstantByteArray(
                                    BigInteger.valueOf(500 - i).toByteArray()));
                    Group nested = row.addGroup("g");
                    if (i % 2 == 0) {
                        nested.append("x", i % 6);
                    }
                }
                writer.write(row);
            }
        }
        assertThat(Reading.of(Tables.of(
                                file, "n bigint", "s string", "b boolean", "f double", "d decimal(20,2)", "G.x int"))
                        .rows())
                .isEqualTo(Reading.rows(duck, "SELECT n, s, b, f::DOUBLE, d, g.x FROM '" + file + "'"));
    }

    @Test
    void aColumnOfTheNullTypeTakesItsTypeFromOtherFiles() throws Exception {
        MessageType schema = Types.buildMessage()
                .optional(PrimitiveTypeName.INT32)
                .as(LogicalTypeAnnotation.unknownType())
                .named("code")
                .named("m");
        for (int file = 0; file < 20; file++) {
            try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(
                            new LocalOutputFile(folder.resolve("b" + file + ".parquet")))
                    .withType(schema)
                    .build()) {
                writer.write(new SimpleGroup(schema));
            }
        }
        write("SELECT '007' AS code", "");
        assertThat(Reading.of(Tables.inferred(folder)).rows()).hasSize(21).startsWith("007", "NULL");
        write("SELECT 1.5 AS code", "");
        assertThat(Tables.inferred(folder).columns().get(0).type()).hasToString("decimal(2,1)");
    }

    @Test
    void convertsToTheDeclaredTypes() throws SQLException {
        Path file = write("""
                SELECT TIMESTAMPTZ '2024-03-01 20:00:00+00' AS a, TIMESTAMP_NS '2024-03-01 20:00:00.123456789' AS b,
                  1709323200 AS c, 20240301 AS d, '12' AS e, 7 AS f, 0.125::DOUBLE AS g, 1.5 AS h, DATE '2024-03-01' AS i""", "");
        Table table = Tables.of(
                file,
                "A date",
                "b timestamp",
                "c timestamp epoch_seconds",
                "d date yyyyMMdd",
                "e int",
                "f decimal(4,2)",
                "g decimal(4,2)",
                "h double",
                "i string");
        assertThat(Reading.within(table, ZoneId.of("Asia/Shanghai"), TimeRange.ALL)
                        .rows())
                .containsExactly(
                        "2024-03-02|2024-03-01 20:00:00.123456|2024-03-02 04:00:00|2024-03-01|12|7.00|0.13|1.5|2024-03-01");
    }

    @Test
    void aValueThatDoesNotFitRejectsItsRowsOnly() throws SQLException {
        Path file = write(
                "SELECT if(i = 4100, 'x', '1') AS s, if(i = 4200, 1e10::BIGINT, i) AS n FROM range(5000) t(i)",
                ", ROW_GROUP_SIZE 2048");
        Reading reading = Reading.inSplits(Tables.of(file, "s int", "n int"), 9000);
        assertThat(reading.rows()).hasSize(4998);
        assertThat(reading.rejects().get(0))
                .isEqualTo(new Reject(
                        file + ", row 4101",
                        "column s: 'x' is not a valid int (if it stands for no value, list it in the column's `nulls`)",
                        "s=NULL, n=4100"));
        assertThat(reading.rejects().get(1)).asString().contains("row 4201", "10000000000");
    }

    @Test
    void skipsRowGroupsOutsideTheWantedTime() throws SQLException {
        Path file = write(
                "SELECT TIMESTAMP '2024-03-01' + to_days((i // 2048)::INT) AS ts FROM range(8192) t(i)",
                ", ROW_GROUP_SIZE 2048");
        assertThat(Reading.within(Tables.inferred(file), ZoneOffset.UTC, Tables.days("2024-03-02", "2024-03-03"))
                        .rows())
                .hasSize(2048)
                .containsOnly("2024-03-02 00:00:00");
    }

    @Test
    void otherTypesAreLeftOutOrRefusedByName() throws SQLException {
        Path file = write("SELECT [1] AS list, 1 AS n, {'a': 1} AS struct, TIME '10:00:00' AS clock LIMIT 0", "");
        assertThat(Tables.inferred(file).columns()).map(Table.TableColumn::name).containsExactly("n");
        assertThat(Reading.of(Tables.inferred(file)).rows()).isEmpty();
        for (String name : List.of("list", "struct", "clock")) {
            assertThatThrownBy(() -> Reading.of(Tables.of(file, name + " int"))).hasMessageContaining("column " + name);
        }
    }

    @Test
    void aFileCutShortIsNamed() throws Exception {
        Path file = write("FROM every", "");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 1000));
        assertThatThrownBy(() -> Reading.of(Tables.of(file, "b boolean")))
                .hasMessageContainingAll("a.parquet", "cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1", "v2"})
    void damageAnywhereGivesRowsOrAnErrorThatNamesTheFile(String version) throws Exception {
        Path file = write(
                "SELECT few, many, word, id, d38, ts FROM every LIMIT 60",
                ", COMPRESSION uncompressed, PARQUET_VERSION " + version);
        Table table = Tables.inferred(file);
        byte[] sound = Files.readAllBytes(file);
        Random random = new Random(3);
        int errors = 0;
        for (int trial = 0; trial < 300; trial++) {
            byte[] damaged = sound.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            Files.write(file, damaged);
            try {
                Reading.of(table);
            } catch (TesseraException e) {
                assertThat(e).hasMessageContaining("a.parquet");
                errors++;
            }
        }
        assertThat(errors).isPositive();
    }

    private Path write(String query, String options) throws SQLException {
        Path file = folder.resolve("a.parquet");
        duck.execute("COPY (" + query + ") TO '" + file + "' (FORMAT parquet" + options + ")");
        return file;
    }
}
