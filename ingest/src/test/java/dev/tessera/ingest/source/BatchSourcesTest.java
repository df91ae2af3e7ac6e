package dev.tessera.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.split.SourceFile;
import dev.tessera.ingest.split.Split;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSourcesTest {
    private final BatchSources sources = new BatchSources();

    @TempDir
    Path folder;

    @BeforeEach
    void writePartitions() throws IOException {
        for (int day = 1; day <= 5; day++) {
            write("dt=2024-03-0" + day + "/item=a%2Fb c+d%/part.csv", "n\n" + day);
        }
        write("dt=__HIVE_DEFAULT_PARTITION__/item=%C3%A9/part.csv", "n\n6");
        write("_temporary/dt=2024-03-01/part.csv", "n\n7");
        write("dt=2024-03-01/.part.csv.crc", "junk");
        write("dt=2024-03-01/empty", "");
    }

    @Test
    void foldersGiveColumns() {
        assertThat(Reading.of(Tables.of(folder, "DT date", "n int", "item string"))
                        .rows())
                .hasSize(6)
                .startsWith("2024-03-01|1|a/b c+d%")
                .endsWith("NULL|6|é");
    }

    @ParameterizedTest
    @CsvSource({"0, 2", "1, 4"})
    void partitionsArePrunedWithSlack(int slack, int files) {
        Table table = partitioned("dt", "yyyy-MM-dd", slack);
        TimeRange third = Tables.days("2024-03-03", "2024-03-04");
        assertThat(sources.files(table, third)).anyMatch(file -> third.equals(file.partitionRange()));
        assertThat(sources.files(table, third)).hasSize(files);
        assertThat(Reading.within(table, ZoneOffset.UTC, third).rows()).containsExactly("2024-03-03|3", "NULL|6");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "1.255|11.25|decimal(5,3)|1.255",
                "'007'|7|string|007",
                "TIMESTAMP '2024-03-01 10:00'|DATE '2024-03-01'|timestamp|2024-03-01 10:00:00",
                "0.5::DOUBLE|1|double|0.5"
            })
    void aTypeTakenFromOneFileDoesNotChangeTheValuesOfAnother(
            String older, String last, String type, String value, @TempDir Path files) throws Exception {
        Table before;
        try (DuckDb duck = DuckDb.singleThreaded()) {
            duck.execute("COPY (SELECT " + last + " AS V) TO '" + files.resolve("b.parquet") + "'");
            before = Tables.inferred(files);
            duck.execute("COPY (SELECT " + older + " AS v) TO '" + files.resolve("a.parquet") + "'");
        }
        assertThat(Reading.of(before).rejects()).singleElement().asString().contains("'" + value + "'");
        Table after = Tables.inferred(files);
        assertThat(after.columns()).map(column -> column.type().toString()).containsExactly(type);
        assertThat(Reading.of(after).rows()).hasSize(2).startsWith(value);
    }

    @Test
    void aPartitioningThatFitsNothingIsAnError() {
        assertThatThrownBy(() -> sources.files(partitioned("dt", "yyyyMMdd", 1), TimeRange.ALL))
                .hasMessageContainingAll("yyyyMMdd", "dt=2024-03-0");
        assertThatThrownBy(() -> sources.files(partitioned("day", "yyyy-MM-dd", 1), TimeRange.ALL))
                .hasMessageContainingAll("day", "[dt, item]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"*/*/*.csv|6", "**/*.csv|6", "dt=2024-03-0[12]|2", "dt=*-0{1,5}/**|2"})
    void globsMatchFilesAndFolders(String glob, int files) {
        assertThat(sources.files(Tables.of(folder.resolve(glob), "n int"), TimeRange.ALL))
                .hasSize(files);
    }

    @Test
    void whatCannotBeListedIsNamed() throws IOException {
        assertThatThrownBy(() -> Reading.of(Tables.of(folder.resolve("*.orc"), "n int")))
                .hasMessage("No file matches " + folder.resolve("*.orc"));
        assertThatThrownBy(() -> Tables.inferred(folder)).hasMessageContaining("needs `columns`");
        write("README.md", "Sales");
        assertThatThrownBy(() -> Reading.of(Tables.of(folder, "n int")))
                .hasMessageContainingAll("README.md", "`format`");
        write("_delta_log/0.json", "{}");
        assertThatThrownBy(() -> Reading.of(Tables.of(folder, "n int"))).hasMessageContaining("Delta Lake");
    }

    @Test
    void aFolderValueThatDoesNotFitRejectsItsRows() {
        assertThat(Reading.of(Tables.of(folder, "item int", "n int")).rejects())
                .hasSize(6)
                .allMatch(reject -> reject.reason().contains("column item"));
    }

    @Test
    void splitsTravelAndSignaturesFollowChanges() throws IOException {
        Table table = partitioned("dt", "yyyy-MM-dd", 1);
        ArrayList<Split> splits = new ArrayList<>(sources.plan(table, TimeRange.ALL, 1000));
        assertThat(SerializationUtils.roundtrip(splits)).isEqualTo(splits);
        String before = SourceFile.signature(sources.files(table, TimeRange.ALL));
        assertThat(SourceFile.signature(sources.files(table, TimeRange.ALL))).isEqualTo(before);
        write("dt=2024-03-01/more.csv", "n\n1");
        assertThat(SourceFile.signature(sources.files(table, TimeRange.ALL))).isNotEqualTo(before);
    }

    private Table partitioned(String column, String format, int slack) {
        return Tables.of(
                new Table.BatchSource(Tables.files(folder).dataset(), new Table.Partitioning(column, format, slack)),
                "dt date",
                "n int");
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }
}
