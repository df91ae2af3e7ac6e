package dev.tessera.system.stores;

import dev.tessera.store.hadoop.HadoopClient;
import dev.tessera.store.hadoop.HadoopSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/** A KDC on loopback, and the settings that make Hadoop's services demand its tickets. */
final class Realm implements AutoCloseable {
    static final String TESSERA = "tessera@EXAMPLE.COM";

    private final Path folder;
    private final MiniKdc kdc;

    Realm(Path folder) throws Exception {
        this.folder = folder;
        Properties settings = MiniKdc.createConf();
        settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
        kdc = new MiniKdc(settings, folder.toFile());
        kdc.start();
        kdc.createPrincipal(
                servicesKeytab().toFile(), "hdfs/localhost", "hbase/localhost", "hive/localhost", "HTTP/localhost");
        kdc.createPrincipal(tesserasKeytab().toFile(), "tessera");
    }

    Path tesserasKeytab() {
        return folder.resolve("tessera.keytab");
    }

    Path krb5() {
        return kdc.getKrb5conf().toPath();
    }

    /** For a client whose tickets run out soon. */
    Path krb5(Duration ticketLife) throws IOException {
        return Files.writeString(
                folder.resolve("short-lived.conf"),
                Files.readString(krb5())
                        .replace("[libdefaults]", "[libdefaults]\nticket_lifetime = " + ticketLife.toSeconds()));
    }

    Map<String, String> variables() {
        return Map.of("JAVA_TOOL_OPTIONS", "-Djava.security.krb5.conf=" + krb5());
    }

    Map<String, String> serviceSettings() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "hadoop.security.authentication", "kerberos",
                "hadoop.security.auth_to_local", "RULE:[1:$1]\nRULE:[2:$1]",
                "dfs.block.access.token.enable", "true",
                "dfs.data.transfer.protection", "authentication",
                "ignore.secure.ports.for.testing", "true",
                "hbase.security.authentication", "kerberos",
                "hive.metastore.sasl.enabled", "true",
                "hive.metastore.kerberos.principal", principal("hive"),
                "hive.metastore.kerberos.keytab.file", servicesKeytab().toString(),
                "dfs.web.authentication.kerberos.principal", principal("HTTP")));
        Map.of("dfs.namenode", "hdfs", "dfs.datanode", "hdfs", "hbase.master", "hbase", "hbase.regionserver", "hbase")
                .forEach((server, user) -> {
                    settings.put(server + ".kerberos.principal", principal(user));
                    settings.put(server + ".keytab.file", servicesKeytab().toString());
                });
        Map.of("hive", "*", "tessera", "alice").forEach((user, mayActAs) -> {
            settings.put("hadoop.proxyuser." + user + ".hosts", "*");
            settings.put("hadoop.proxyuser." + user + ".users", mayActAs);
        });
        return settings;
    }

    /** Logs this JVM in as HDFS's superuser, until the realm is closed. */
    HadoopClient superuser() throws IOException {
        HadoopSettings.Kerberos login =
                new HadoopSettings.Kerberos(principal("hdfs"), servicesKeytab().toString(), krb5().toString());
        return new HadoopClient(new HadoopSettings(null, serviceSettings(), login, Map.of(), Map.of()), null);
    }

    @Override
    public void close() {
        UserGroupInformation.reset();
        kdc.stop();
    }

    private Path servicesKeytab() {
        return folder.resolve("services.keytab");
    }

    private static String principal(String service) {
        return service + "/localhost@EXAMPLE.COM";
    }
}
