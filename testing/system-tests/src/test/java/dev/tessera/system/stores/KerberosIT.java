package dev.tessera.system.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.client.ApiClient;
import dev.tessera.sandbox.Loopback;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import dev.tessera.store.backends.StoreLocation;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.backends.Stores;
import dev.tessera.store.hadoop.HadoopClient;
import dev.tessera.store.hadoop.HadoopSettings;
import dev.tessera.system.harness.ConfiguredServer;
import dev.tessera.system.harness.TestServer;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** HDFS, HBase on that HDFS, and a metastore, none of which serves anyone without a ticket. */
class KerberosIT {
    private static final Duration TICKET_LIFE = Duration.ofSeconds(25);
    private static final String CUBE = """
            {name: %1$s_cube, project: %1$s, tables: {sales: {%2$s}}, dimensions: [item], measures: ["SUM(units)"], %3$s}
            """;
    private static final String COLUMNS = "columns: {item: string, units: int}, ";

    private static Sandboxes sandboxes;
    private static Realm realm;
    private static String hdfs;
    private static String hbase;
    private static String metastore;

    @BeforeAll
    static void start() throws Exception {
        sandboxes = new Sandboxes("kerberos");
        realm = new Realm(sandboxes.folder("kdc"));
        Map<String, String> settings = realm.serviceSettings();
        ChildProcess startingMetastore = sandboxes.start("metastore", settings, realm.variables());
        hdfs = sandboxes.start("hdfs", settings, realm.variables()).awaitAddress();
        try (HadoopClient superuser = realm.superuser()) {
            Sandboxes.write(superuser, hdfs + "/alice/sales/0", "tea\u00012\ntea\u00013\n");
            Sandboxes.write(superuser, hdfs + "/bob/sales.csv", "item,units\ngold,7\n");
            for (String user : List.of("alice", "bob", "tessera", "hbase")) {
                // HBase's bulk loads need others to pass through its folder.
                giveHome(superuser, user, user.equals("hbase") ? "711" : "700");
            }
            settings.put("hbase.rootdir", hdfs + "/hbase");
            ChildProcess startingHBase = sandboxes.start("hbase", settings, realm.variables());
            // A service's principal has the host's name in it.
            metastore = startingMetastore.awaitAddress().replace(Loopback.HOST, "localhost");
            createTable(superuser);
            hbase = startingHBase.awaitAddress();
        }
    }

    @AfterAll
    static void stop() {
        try (Sandboxes ending = sandboxes) {
            realm.close();
        }
    }

    @Test
    void sourcesAreReadAsTheProjectsUserAndTicketsAreRenewed() throws Exception {
        try (ConfiguredServer server =
                new ConfiguredServer(sandboxes.folder("embedded"), config(realm.krb5(TICKET_LIFE)))) {
            buildFromHiveIntoHBase(server);
            Instant firstTicketEnded = Instant.now().plus(TICKET_LIFE);

            server.apply(CUBE.formatted("shop", COLUMNS + "batch: {files: '" + hdfs + "/bob/sales.csv'}", ""));
            assertThat(server.fails("build", "shop_cube")).contains("Permission denied: user=alice");
            server.apply(CUBE.formatted("plain", COLUMNS + "batch: {files: '" + hdfs + "/bob/sales.csv'}", ""));
            assertThat(server.fails("build", "plain_cube")).contains("Permission denied: user=tessera");
            String asBob = CUBE.formatted("bank", hiveSource(), "");
            assertThat(server.fails("apply", server.write("bank.yaml", asBob).toString()))
                    .contains("not allowed to impersonate bob");

            await().atMost(TICKET_LIFE.multipliedBy(2))
                    .until(() -> Instant.now().isAfter(firstTicketEnded));
            server.apply(CUBE.formatted("shop", hiveSource(), ""));
            server.run("build", "shop_cube");
            assertTotal(server);
        }
    }

    @Test
    void tasksOnAClusterUseFlinksLogin() throws Exception {
        try (ConfiguredServer server = onFlink("clustered")) {
            buildFromHiveIntoHBase(server);
        }
    }

    @Test
    void aTaskManagerWithoutAKeytabUsesDelegationTokens() throws Exception {
        try (HadoopClient superuser = realm.superuser()) {
            Sandboxes.write(superuser, hdfs + "/tessera/sales.csv", "item,units\ntea,2\ntea,3\n");
        }
        try (ConfiguredServer server =
                onFlink("tokens", "--job-manager-only", "--set=security.kerberos.access.hadoopFileSystems=" + hdfs)) {
            server.apply(CUBE.formatted("plain", COLUMNS + "batch: {files: '" + hdfs + "/tessera/sales.csv'}", ""));
            server.run("build", "plain_cube");
            assertThat(server.run(
                            "sql", "--project=plain", "--format=csv", "SELECT item, SUM(units) FROM sales GROUP BY 1"))
                    .contains("tea,5");
        }
    }

    private static ConfiguredServer onFlink(String name, String... options) throws Exception {
        Path conf = sandboxes.folder("hadoop-conf");
        Files.writeString(conf.resolve("core-site.xml"), """
                <configuration>
                  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
                  <property><name>dfs.namenode.kerberos.principal.pattern</name><value>*</value></property>
                </configuration>
                """);
        Map<String, String> variables = new HashMap<>(realm.variables());
        variables.put("HADOOP_CONF_DIR", conf.toString());
        variables.put("HADOOP_CLASSPATH", hadoopJars());
        Map<String, String> login = Map.of(
                "security.kerberos.login.keytab",
                realm.tesserasKeytab().toString(),
                "security.kerberos.login.principal",
                Realm.TESSERA);
        String flink = sandboxes.start("flink", login, variables, options).awaitAddress();
        return new ConfiguredServer(sandboxes.folder(name), config(realm.krb5()) + "flink: {rest: '" + flink + "'}");
    }

    @Test
    void aLargeBlobIsBulkLoadedThroughHdfs() {
        byte[] large = new byte[16 << 20];
        new Random(1).nextBytes(large);
        StoreLocation location = new StoreLocation(null, hbase, hdfs + "/tessera/staging", null);
        HadoopSettings.Kerberos login = new HadoopSettings.Kerberos(
                Realm.TESSERA, realm.tesserasKeytab().toString(), null);
        HadoopSettings hadoop = new HadoopSettings(null, realm.serviceSettings(), login, Map.of(), Map.of());
        try (Stores store = new StoreSettings(Map.of(Stores.DEFAULT, location), hadoop, 0).open("bulk")) {
            store.put("segments/p/c/large", large);
            assertThat(store.open("segments/p/c/large").read(0, large.length)).isEqualTo(ByteBuffer.wrap(large));
        }
    }

    private static String config(Path krb5) {
        return """
                stores: {default: {path: "%s/tessera/store"}, east: {hbase: "%s"}}
                kerberos: {principal: %s, keytab: "%s", krb5_conf: "%s"}
                hadoop:
                  proxy_users: {shop: alice, bank: bob}
                  properties: {dfs.data.transfer.protection: authentication, hadoop.kerberos.min.seconds.before.relogin: 1}
                """.formatted(hdfs, hbase, Realm.TESSERA, realm.tesserasKeytab(), krb5);
    }

    private static String hiveSource() {
        return "batch: {hive: '" + metastore + "', table: sales}";
    }

    private static void buildFromHiveIntoHBase(TestServer server) throws Exception {
        server.apply(CUBE.formatted("shop", hiveSource(), "store: east"));
        server.run("build", "shop_cube");
        assertTotal(server);
    }

    private static void assertTotal(TestServer server) throws Exception {
        ObjectNode query = ApiClient.body()
                .put("sql", "SELECT item, SUM(units) FROM sales GROUP BY 1")
                .put("project", "shop")
                .put("cache", false);
        assertThat(server.api().post("/sql", query).path("rows")).hasToString("[[\"tea\",5]]");
    }

    private static String hadoopJars() throws IOException {
        try (Stream<Path> jars = Files.list(Launcher.current().script().resolveSibling("../target/dist/lib"))) {
            return jars.filter(jar -> jar.getFileName().toString().matches("(hadoop-client|commons-logging)-.*"))
                    .map(Path::toString)
                    .collect(Collectors.joining(":"));
        }
    }

    private static void giveHome(HadoopClient superuser, String user, String mode) throws IOException {
        org.apache.hadoop.fs.Path home = new org.apache.hadoop.fs.Path(hdfs + "/" + user);
        superuser.call(() -> {
            FileSystem files = superuser.fileSystem(home);
            files.mkdirs(home);
            files.setOwner(home, user, user);
            files.setPermission(home, new FsPermission(mode));
            return true;
        });
    }

    private static void createTable(HadoopClient superuser) throws IOException {
        StorageDescriptor storage = new StorageDescriptor();
        storage.setCols(List.of(new FieldSchema("item", "string", null), new FieldSchema("units", "int", null)));
        storage.setLocation(hdfs + "/alice/sales");
        storage.setInputFormat("org.apache.hadoop.mapred.TextInputFormat");
        storage.setSerdeInfo(new SerDeInfo(null, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", Map.of()));
        Table table = new Table();
        table.setDbName("default");
        table.setTableName("sales");
        table.setTableType("EXTERNAL_TABLE");
        table.putToParameters("EXTERNAL", "TRUE");
        table.setSd(storage);
        superuser.call(() -> {
            try (TTransport transport = new TSaslClientTransport(
                    "GSSAPI",
                    null,
                    "hive",
                    "localhost",
                    Map.of(),
                    null,
                    new TSocket("localhost", URI.create(metastore).getPort()))) {
                transport.open();
                new ThriftHiveMetastore.Client(new TBinaryProtocol(transport)).create_table(table);
                return true;
            } catch (TException e) {
                throw new IOException(e);
            }
        });
    }
}
