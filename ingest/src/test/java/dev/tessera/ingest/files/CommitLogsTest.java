package dev.tessera.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.files.FileStore.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitLogsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sink|1 2 4",
                "''|1 2 4",
                "sink/k=a b|1 2",
                "sink/*/*.csv|1 2 4",
                "sink/k=c/4.csv|4",
                "sink/other|6"
            })
    void onlyWhatSparkCommittedCounts(String location, String expected) throws IOException {
        writeSink();
        assertThat(String.join(" ", read(location))).isEqualTo(expected);
    }

    @Test
    void aLogAboveAProjectsFolderCountsToo() throws IOException {
        writeSink();
        Path allowed = folder.resolve("sink/k=c");
        Table.BatchSource source =
                new Table.BatchSource(Tables.files(allowed).dataset(), null, List.of(allowed.toString()), null);
        assertThat(Reading.of(Tables.of(source, "n int")).rows()).containsExactly("4");
    }

    @Test
    void aLogThatDoesNotFitItsFolderIsNamed() throws IOException {
        writeSink();
        assertThatThrownBy(() -> read("sink/k=c/5.csv")).hasMessageContainingAll("does not list", "5.csv");
        Files.delete(folder.resolve("sink/k=c/4.csv"));
        assertThatThrownBy(() -> read("sink")).hasMessageContainingAll("_spark_metadata", "k=c/4.csv", "gone");
        write("sink/_spark_metadata/12", "v1");
        assertThatThrownBy(() -> read("sink")).hasMessageContaining("lacks batch 11");
        write("sink/_spark_metadata/11", "v1\n{\"path\":\"hdfs://old");
        assertThatThrownBy(() -> read("sink")).hasMessageContainingAll("_spark_metadata/11", "cut short");
    }

    @ParameterizedTest
    @CsvSource({
        "_delta_log/00000000000000000000.json, Delta Lake",
        ".hoodie/hoodie.properties, Hudi",
        "metadata/00001-8a7c.metadata.json, Iceberg",
        "metadata/v1.gz.metadata.json, Iceberg",
        "snapshot/snapshot-1, Paimon",
        "schema/schema-0, Paimon"
    })
    void aLakeTableIsRefusedFromAboveAndFromInside(String log, String kind) throws IOException {
        write("lake/t/" + log, "{}");
        write("lake/t/data/k=1/1.csv", "n\n1");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("lake/t/data"));
        for (String location : List.of(
                "lake",
                "lake/t",
                "lake/t/data",
                "lake/t/data/k=1/1.csv",
                "lake/t/data/*/*.csv",
                "lake/**/*.csv",
                "link")) {
            assertThatThrownBy(() -> read(location)).as(location).hasMessageContainingAll("lake/t is", kind);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"base_0000005", "delta_0000001_0000001_0000", "delete_delta_0000002_0000003_v0000019"})
    void soIsAnAcidTable(String name) throws IOException {
        write("t/" + name + "/1.csv", "n\n1");
        for (String location : List.of("", "t", "t/" + name, "t/" + name + "/1.csv", "t/*/*")) {
            assertThatThrownBy(() -> read(location)).as(location).hasMessageContaining("/t is a Hive ACID table");
        }
    }

    @Test
    void foldersThatOnlyHaveSuchNamesAreRead() throws IOException {
        for (String name : List.of("metadata", "snapshot", "schema", "base_2024", "delta_20240301_20240302")) {
            write(name + "/1.csv", "n\n1");
        }
        assertThat(read("")).hasSize(5);
    }

    @Test
    void foldersAboveCostFewCallsAndMayDenyAccess() throws IOException {
        Path table = folder.toRealPath().resolve("team=a/t");
        for (int day = 0; day < 3; day++) {
            write("team=a/t/dt=" + day + "/hour=0/1.csv", "n\n1");
        }
        OnePrefix store = new OnePrefix(table, new ArrayList<>());
        CommitLogs logs = new CommitLogs(store);
        for (int day = 0; day < 3; day++) {
            store.calls().clear();
            Entry partition = new Entry(table + "/dt=" + day + "/hour=0", true, 0, 0);
            assertThat(logs.committed(partition, store)).extracting(Entry::name).containsExactly("1.csv");
        }
        assertThat(store.calls()).containsExactly(table + "/dt=2", table + "/dt=2/hour=0");
    }

    /** Local files behind a login that is good for one folder only. */
    private record OnePrefix(Path allowed, List<String> calls) implements FileStore {
        @Override
        public Optional<Entry> find(String path) throws IOException {
            return enter(path).find(path);
        }

        @Override
        public List<Entry> list(String path) throws IOException {
            return enter(path).list(path);
        }

        @Override
        public InputStream open(String path, long offset) throws IOException {
            return enter(path).open(path, offset);
        }

        private FileStore enter(String path) {
            calls.add(path);
            if (!Path.of(path).startsWith(allowed)) {
                throw new TesseraException(ErrorCode.UNAVAILABLE, "denied", new AccessDeniedException(path));
            }
            return new LocalFiles();
        }
    }

    private void writeSink() throws IOException {
        for (int n = 1; n <= 5; n++) {
            write("sink/k=" + (n <= 3 ? "a b" : "c") + "/" + n + ".csv", "n\n" + n);
        }
        write("sink/other/6.csv", "n\n6");
        write("sink/_spark_metadata/8", batch("k=a%20b/3.csv"));
        write("sink/_spark_metadata/9.compact", batch("k=a%20b/1.csv", "k=a%20b/2.csv"));
        write("sink/_spark_metadata/10", batch("k=c/4.csv"));
        write("sink/_spark_metadata/.11.5f2c.tmp", batch("k=c/5.csv"));
    }

    private static String batch(String... files) {
        return Arrays.stream(files)
                .map("\n{\"path\":\"hdfs://old/place/%s\",\"size\":3,\"isDir\":false,\"action\":\"add\"}"::formatted)
                .collect(Collectors.joining("", "v1", ""));
    }

    private List<String> read(String location) {
        return Reading.of(Tables.of(folder.resolve(location), "n int")).rows();
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }
}
