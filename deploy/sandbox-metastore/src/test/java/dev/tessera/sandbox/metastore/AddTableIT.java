package dev.tessera.sandbox.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.cli.Program;
import dev.tessera.sandbox.Loopback;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AddTableIT {
    private URI address;
    private MetastoreAdmin metastore;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        address = MetastoreSandbox.start(Loopback.freePort(0), directory, Map.of());
        metastore = new MetastoreAdmin(address);
    }

    @AfterAll
    void disconnect() {
        metastore.close();
    }

    @Test
    void registersParquetAndLaterOnlyTheNewPartitions(@TempDir Path parent) throws Exception {
        Path folder = parent.resolve("my sales");
        writeParquet(folder.resolve("dt=2024-03-01 10%3A00/shop=a%2Fb+c"));
        Files.writeString(folder.resolve("_SUCCESS"), "done");
        assertThat(addTable("Shop.Sales", folder)).contains("new partitions: 1");
        writeParquet(folder.resolve("dt=2024-03-02/shop=__HIVE_DEFAULT_PARTITION__"));
        assertThat(addTable("shop.sales", folder)).contains("new partitions: 1");
        assertThat(addTable("shop.sales", folder)).contains("new partitions: 0");

        assertThat(columns("sales"))
                .containsExactly(
                        "id int",
                        "price decimal(12,2)",
                        "ts timestamp",
                        "tags array<string>",
                        "client struct<os:string>");
        List<Partition> partitions = metastore.client().get_partitions("shop", "sales", (short) -1);
        assertThat(partitions)
                .extracting(Partition::getValues)
                .containsExactly(
                        List.of("2024-03-01 10:00", "a/b+c"), List.of("2024-03-02", "__HIVE_DEFAULT_PARTITION__"));
        assertThat(partitions.get(0).getSd().getLocation())
                .isEqualTo("file:" + folder.toRealPath() + "/dt=2024-03-01 10%3A00/shop=a%2Fb+c");

        writeParquet(parent.resolve("other"));
        assertThat(addTable("shop.sales", parent.resolve("other"))).contains("error: table shop.sales already exists");
    }

    @Test
    void registersUnpartitionedOrcWithoutAnExtension(@TempDir Path folder) throws Exception {
        OrcFile.createWriter(
                        new org.apache.hadoop.fs.Path(folder.resolve("000000_0").toUri()),
                        OrcFile.writerOptions(new Configuration())
                                .setSchema(TypeDescription.fromString("struct<Id:bigint,name:string>")))
                .close();

        assertThat(addTable("shop.items", folder)).startsWith("Registered");
        assertThat(columns("items")).containsExactly("id bigint", "name string");
        assertThat(storage("items").getInputFormat()).isEqualTo("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat");
    }

    @Test
    void namesWhatIsWrongWithAFolder(@TempDir Path folder) throws Exception {
        assertThat(addTable("shop.bad", folder)).contains("holds no data files");
        Files.writeString(folder.resolve("rows.csv"), "a,b");
        assertThat(addTable("shop.bad", folder)).contains("rows.csv is neither Parquet nor ORC");
        writeParquet(folder.resolve("dt=1"));
        assertThat(addTable("shop.bad", folder)).contains("is partitioned by");
        assertThat(addTable("bad", folder)).contains("DB.TABLE");
    }

    private String addTable(String table, Path folder) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        Program.run(new AddTableCommand(), writer, writer, table, folder.toString(), "--metastore", address.toString());
        return output.toString();
    }

    private StorageDescriptor storage(String table) throws TException {
        return metastore
                .client()
                .get_table_req(new GetTableRequest("shop", table))
                .getTable()
                .getSd();
    }

    private List<String> columns(String table) throws TException {
        return storage(table).getCols().stream()
                .map(column -> column.getName() + " " + column.getType())
                .toList();
    }

    private static void writeParquet(Path folder) throws IOException, SQLException {
        try (DuckDb duck = DuckDb.singleThreaded()) {
            duck.export("""
                    SELECT 1 AS ID, 2.5::DECIMAL(12,2) AS price, TIMESTAMP '2024-03-01' AS ts, ['a'] AS tags,
                           {os: 'ios'} AS client
                    """, Files.createDirectories(folder).resolve("data.parquet"), "FORMAT parquet");
        }
    }
}
