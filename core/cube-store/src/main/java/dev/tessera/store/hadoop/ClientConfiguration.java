package dev.tessera.store.hadoop;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's defaults, then ours, then the site files, then the server's own settings. */
final class ClientConfiguration {
    private static final String S3A = "fs.s3a.";
    private static final List<String> SITE_FILES =
            List.of("core-site.xml", "hdfs-site.xml", "hbase-site.xml", "hive-site.xml");

    /** The clients would try for up to hours. With these, they give up on a server within a minute. */
    private static final Map<String, String> IMPATIENCE = Map.ofEntries(
            Map.entry("ipc.client.connect.timeout", "5000"),
            Map.entry("ipc.client.connect.max.retries", "2"),
            Map.entry("ipc.client.connect.max.retries.on.timeouts", "2"),
            Map.entry("ipc.client.rpc-timeout.ms", "20000"),
            Map.entry("ipc.ping.interval", "10000"),
            Map.entry("dfs.client.failover.max.attempts", "6"),
            Map.entry("dfs.client.socket-timeout", "20000"),
            Map.entry("fs.s3a.attempts.maximum", "1"),
            Map.entry("fs.s3a.retry.limit", "2"),
            Map.entry("fs.s3a.connection.establish.timeout", "15s"),
            Map.entry("fs.s3a.connection.timeout", "15s"),
            Map.entry("zookeeper.recovery.retry", "2"),
            Map.entry("hbase.client.retries.number", "8"),
            Map.entry("hbase.rpc.timeout", "25000"),
            Map.entry("hbase.client.operation.timeout", "45000"),
            Map.entry("hbase.client.meta.operation.timeout", "45000"),
            Map.entry("hbase.client.scanner.timeout.period", "25000"));

    private static final Map<String, String> FILE_SYSTEMS = Map.of(
            // Their owners close them, after the work that a shutdown lets finish.
            "fs.automatic.close",
            "false",
            "fs.s3.impl",
            "org.apache.hadoop.fs.s3a.S3AFileSystem",
            // The default chains of these two end by asking a cloud's metadata address.
            "fs.s3a.aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "fs.s3a.endpoint.region",
            "us-east-1",
            "fs.s3a.cross.region.access.enabled",
            "false",
            "fs.s3a.path.style.access",
            "true",
            "fs.s3a.input.stream.type",
            "classic",
            "fs.s3a.fast.upload.buffer",
            "array",
            "fs.s3a.multipart.size",
            "16M");

    private ClientConfiguration() {}

    static Configuration of(HadoopSettings settings) {
        Configuration defaults = new Configuration(false);
        IMPATIENCE.forEach(defaults::set);
        FILE_SYSTEMS.forEach(defaults::set);
        if (settings.kerberos() != null) {
            kerberized(settings.kerberos().principal()).forEach(defaults::set);
        }
        Configuration configuration = new Configuration();
        configuration.setClassLoader(ClientConfiguration.class.getClassLoader());
        configuration.addResource(defaults);
        for (String name : SITE_FILES) {
            // On the class path, as on a Flink cluster that is set up for Hadoop. Files that are missing are passed
            // over.
            configuration.addResource(name);
            if (settings.conf() != null) {
                configuration.addResource(new org.apache.hadoop.fs.Path(settings.conf(), name));
            }
        }
        settings.s3().forEach((name, bucket) -> {
            String prefix = S3A + "bucket." + name + ".";
            configuration.set(prefix + "endpoint", bucket.endpoint());
            Optional.ofNullable(bucket.region())
                    .ifPresent(value -> configuration.set(prefix + "endpoint.region", value));
            Optional.ofNullable(bucket.accessKey()).ifPresent(value -> configuration.set(prefix + "access.key", value));
            Optional.ofNullable(bucket.secretKey()).ifPresent(value -> configuration.set(prefix + "secret.key", value));
        });
        settings.properties().forEach(configuration::set);
        return configuration;
    }

    /** Fails for a bucket whose requests would go to wherever the client guesses. */
    static void requireEndpoint(Configuration configuration, String bucket) {
        if (Stream.of(S3A + "bucket." + bucket + ".", S3A)
                .allMatch(prefix -> configuration.get(prefix + "endpoint", "").isBlank())) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "The server's configuration has no bucket named " + bucket + " under `s3`");
        }
    }

    /** Every service wants Kerberos, and has its customary principal in the server's realm. */
    private static Map<String, String> kerberized(String principal) {
        String atHost = "/_HOST" + principal.substring(principal.lastIndexOf('@'));
        return Map.of(
                "hadoop.security.authentication", "kerberos",
                "dfs.namenode.kerberos.principal", "hdfs" + atHost,
                "hbase.security.authentication", "kerberos",
                "hbase.master.kerberos.principal", "hbase" + atHost,
                "hbase.regionserver.kerberos.principal", "hbase" + atHost,
                "hive.metastore.sasl.enabled", "true",
                "hive.metastore.kerberos.principal", "hive" + atHost);
    }
}
