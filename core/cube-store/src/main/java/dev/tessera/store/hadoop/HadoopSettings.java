package dev.tessera.store.hadoop;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How HDFS, S3, HBase and the Hive Metastore are reached, as sources and as stores. Uses no class of Hadoop's.
 *
 * @param conf a folder with the cluster's {@code *-site.xml} files
 * @param properties settings that beat those files
 * @param s3 by bucket
 * @param proxyUsers by project, the user that its sources are read as
 */
public record HadoopSettings(
        @Nullable String conf,
        Map<String, String> properties,
        @Nullable Kerberos kerberos,
        Map<String, Bucket> s3,
        Map<String, String> proxyUsers) {
    public static final HadoopSettings NONE = new HadoopSettings(null, Map.of(), null, Map.of(), Map.of());

    /**
     * The server's login.
     *
     * @param keytab null in a Flink task, whose process has logged in already
     * @param krb5Conf null leaves the JVM's default
     */
    public record Kerberos(
            String principal,
            @Nullable String keytab,
            @Nullable String krb5Conf) {}

    /** An S3 bucket's address and keys. Nothing of them is ever looked for in the machine's surroundings. */
    public record Bucket(
            String endpoint,
            @Nullable String region,
            @Nullable String accessKey,
            @Nullable String secretKey) {
        @Override
        public String toString() {
            return endpoint;
        }
    }

    public HadoopSettings with(Map<String, String> moreProperties) {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(moreProperties);
        return new HadoopSettings(conf, all, kerberos, s3, proxyUsers);
    }

    /** What Flink tasks get: embedded ones share the server's login, and those on a cluster have Flink's. */
    public HadoopSettings withoutKeytab() {
        return kerberos == null
                ? this
                : new HadoopSettings(conf, properties, new Kerberos(kerberos.principal(), null, null), s3, proxyUsers);
    }

    /** Without the properties, which may hold secrets. */
    @Override
    public String toString() {
        return "Hadoop with " + Objects.requireNonNullElse(conf, "no site files");
    }
}
