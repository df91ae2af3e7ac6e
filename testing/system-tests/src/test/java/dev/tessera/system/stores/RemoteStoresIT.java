package dev.tessera.system.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tessera.bench.measurement.S3Proxy;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.store.backends.StoreLocation;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Installation;
import dev.tessera.store.hadoop.HadoopClient;
import dev.tessera.store.hadoop.HadoopSettings;
import dev.tessera.system.harness.ConfiguredServer;
import dev.tessera.system.harness.Oracle;
import dev.tessera.system.harness.SystemTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Two HBase clusters, HDFS and S3, as stores and as sources. */
@SystemTest
class RemoteStoresIT {
    private static final String CUBE = """
            name: %1$s_cube
            tables:
              %1$s: {columns: {ts: timestamp, shop: int, buyer: string, units: int}, batch: {files: '%2$s'}}
            time: {column: ts}
            dimensions: [shop]
            measures: ["SUM(units)", "COUNT(DISTINCT buyer)"]
            %3$s
            """;
    private static final String ROWS = """
            SELECT TIMESTAMP '2024-03-01' + INTERVAL (i % 48) HOUR AS ts, (i % 7)::INT AS shop, 'b' || i % 900 AS buyer,
                   (i % 13)::INT AS units FROM range(5000) t(i)""";
    private static final String BY_SHOP = "SELECT shop, SUM(units), COUNT(DISTINCT buyer) FROM %s GROUP BY 1";

    private static Sandboxes sandboxes;
    private static String east;
    private static ChildProcess west;
    private static String hdfs;
    private static S3Proxy s3;
    private static HadoopSettings hadoop;
    private static ConfiguredServer server;

    @BeforeAll
    static void start() throws Exception {
        sandboxes = new Sandboxes("stores");
        ChildProcess startingEast = sandboxes.start("hbase");
        west = sandboxes.start("hbase");
        ChildProcess startingHdfs = sandboxes.start("hdfs");
        s3 = new S3Proxy(sandboxes.folder("s3"));
        east = startingEast.awaitAddress();
        hdfs = startingHdfs.awaitAddress();
        hadoop = new HadoopSettings(null, Map.of(), null, Map.of(S3Proxy.BUCKET, s3.bucket()), Map.of());
        server = new ConfiguredServer(
                sandboxes.folder("server"), """
                stores:
                  default: {path: "%s/tessera"}
                  east: {hbase: "%s"}
                  west: {hbase: "%s"}
                  lake: {path: "s3a://lake/tessera"}
                %s
                """.formatted(hdfs, east, west.awaitAddress(), s3.config()));
    }

    @AfterAll
    static void stop() {
        try (Sandboxes ending = sandboxes;
                S3Proxy alsoEnding = s3) {
            server.close();
        }
    }

    @Test
    void oneQuerySpansTwoHBaseClustersAndOutlastsOneWhereItCan(Oracle oracle) throws Exception {
        oracle.execute("CREATE TABLE moved AS " + ROWS);
        Path file = oracle.export("FROM moved", "moved.parquet", "FORMAT parquet");
        server.apply(CUBE.formatted("moved", file, "store: east"));
        server.run("build", "moved_cube", "--from", "2024-03-01", "--to", "2024-03-02");
        server.apply(CUBE.formatted("moved", file, "store: west"));
        server.run("build", "moved_cube", "--from", "2024-03-02", "--to", "2024-03-03");
        server.assertAgrees(oracle, List.of(BY_SHOP.formatted("moved")));

        west.kill();
        server.restartCold();
        server.assertAgrees(oracle, List.of(BY_SHOP.formatted("moved WHERE ts < TIMESTAMP '2024-03-02 00:00:00'")));
        assertThat(server.fails("sql", BY_SHOP.formatted("moved")))
                .contains("Cannot read from store west (HBase at")
                .hasLineCount(1);
        assertThat(server.fails("build", "moved_cube")).contains("store west");

        server.run("drop", "moved_cube", "--yes");
        try (Stores stores = serversOwn("east", hbase(east, Map.of()))) {
            await().atMost(Duration.ofMinutes(2)).pollInSameThread().untilAsserted(() -> {
                assertThat(server.fails("gc")).contains("Cannot list store west");
                assertThat(stores.list("east:segments/default/moved_cube/")).isEmpty();
            });
        }
    }

    @Test
    void hdfsAndS3ServeAsSourcesAndAsStores(Oracle oracle) throws Exception {
        oracle.execute("CREATE TABLE sales AS " + ROWS);
        String csv = Files.readString(oracle.export("FROM sales", "sales.csv", "FORMAT csv"));
        try (HadoopClient files = new HadoopClient(hadoop, null)) {
            Sandboxes.write(files, hdfs + "/raw/sales/0.csv", csv);
            Sandboxes.write(files, "s3a://lake/raw/sales/0.csv", csv);
        }
        server.apply(CUBE.formatted("from_s3", "s3://lake/raw/sales", ""));
        server.run("build", "from_s3_cube");
        server.run("projects", "store", "default", "lake");
        server.apply(CUBE.formatted("from_hdfs", hdfs + "/raw/*/*.csv", ""));
        server.run("build", "from_hdfs_cube");
        server.run("merge", "from_hdfs_cube", "--from", "2024-03-01", "--to", "2024-03-03");

        oracle.execute("CREATE VIEW from_s3 AS FROM sales; CREATE VIEW from_hdfs AS FROM sales");
        server.assertAgrees(oracle, List.of(BY_SHOP.formatted("from_s3"), BY_SHOP.formatted("from_hdfs")));
        try (Stores inHdfs = serversOwn("default", StoreLocation.at(hdfs + "/tessera"));
                Stores inS3 = serversOwn("lake", StoreLocation.at("s3a://lake/tessera"))) {
            assertThat(inHdfs.list("segments/default/"))
                    .isNotEmpty()
                    .allMatch(blob -> blob.key().contains("from_s3"));
            assertThat(inS3.list("lake:segments/default/"))
                    .isNotEmpty()
                    .allMatch(blob -> blob.key().contains("from_hdfs"));
        }
    }

    @Test
    void mistakesAreNamed() throws Exception {
        String elsewhere = CUBE.formatted("wrong", "s3a://other/sales", "");
        assertThat(server.fails(
                        "apply",
                        server.write("wrong.yaml", elsewhere + "store: north").toString()))
                .contains("no store named north");
        assertThat(server.fails("apply", server.write("wrong.yaml", elsewhere).toString(), "--dry-run"))
                .contains("no bucket named other");
        assertThat(server.fails("projects", "store", "shop", "north")).contains("no store named north");
        assertThat(server.fails("projects", "allow", "shop", hdfs + "/tessera/x"))
                .contains("overlaps");
    }

    private static StoreLocation hbase(String quorum, Map<String, String> properties) throws IOException {
        return new StoreLocation(null, quorum, "file://" + sandboxes.folder("staging"), properties);
    }

    private static StoreSettings only(StoreLocation location) {
        return new StoreSettings(Map.of(Stores.DEFAULT, location), hadoop, 64 << 20);
    }

    /** One of the stores as the server sees it. */
    private static Stores serversOwn(String name, StoreLocation location) throws IOException {
        try (Database catalog = Database.sqlite(sandboxes.folder("server").resolve("home/catalog.db"))) {
            return new StoreSettings(Map.of(name, location), hadoop, 0).open(Installation.id(catalog));
        }
    }

    @Nested
    class Local extends StoreContract {
        @Override
        StoreSettings settings() throws IOException {
            return StoreSettings.in(sandboxes.folder("local"));
        }
    }

    @Nested
    class Hdfs extends StoreContract {
        @Override
        StoreSettings settings() {
            return only(StoreLocation.at(hdfs + "/contract"));
        }
    }

    @Nested
    class S3 extends StoreContract {
        @Override
        StoreSettings settings() {
            return only(StoreLocation.at("s3a://lake/contract"));
        }
    }

    @Nested
    class HBase extends StoreContract {
        @Override
        StoreSettings settings() throws IOException {
            return only(hbase(east, Map.of()));
        }

        @Test
        void aProjectHasOneTableSplitForItsSizeThatLargeBlobsAreLoadedInto() throws IOException {
            Configuration configuration = HBaseConfiguration.create();
            configuration.set(HConstants.ZOOKEEPER_QUORUM, east);
            TableName table = TableName.valueOf("tessera_a_db__c:default-layout");
            byte[] large = new byte[70 << 20];
            new Random(1).nextBytes(large);
            try (Stores store = only(hbase(east, Map.of(HConstants.HREGION_MAX_FILESIZE, "" + (2L << 30))))
                            .open("layout");
                    Connection connection = ConnectionFactory.createConnection(configuration);
                    Admin admin = connection.getAdmin()) {
                store.expect("segments/a-b_c/one/", 2L << 30);
                assertThat(admin.getRegions(table)).hasSize(2);
                store.expect("segments/a-b_c/two/", 3L << 30);
                assertThat(admin.getRegions(table)).hasSize(3);

                store.put("segments/a-b_c/one/small", new byte[1]);
                store.put("segments/a-b_c/two/large", large);
                assertThat(admin.listTableNamesByNamespace(table.getNamespaceAsString()))
                        .containsExactly(table);
                assertThat(store.open("segments/a-b_c/two/large").read(0, large.length))
                        .isEqualTo(ByteBuffer.wrap(large));
                // Written as cells, all would still be in memory.
                assertThat(admin.getRegionMetrics(
                                admin.getRegionServers().iterator().next(), table))
                        .allMatch(region -> region.getMemStoreSize().get(Size.Unit.MEGABYTE) <= 1);
                assertThat(sandboxes.folder("staging")).isEmptyDirectory();
            }
        }
    }
}
