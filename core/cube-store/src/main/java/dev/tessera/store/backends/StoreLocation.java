package dev.tessera.store.backends;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one store is: at a path or in HBase.
 *
 * @param path a local folder, or the URI of a folder in a file system that Hadoop knows
 * @param hbase a ZooKeeper quorum, as {@code host:port,host:port}, perhaps followed by {@code /znode}
 * @param staging a folder that the region servers can read, for HFiles on their way to be bulk loaded
 * @param properties settings of the Hadoop or HBase client for this store alone
 */
public record StoreLocation(
        @Nullable String path,
        @Nullable String hbase,
        @Nullable String staging,
        @Nullable Map<String, String> properties) {
    public static StoreLocation at(String path) {
        return new StoreLocation(path, null, null, null);
    }

    public Optional<Path> localFolder() {
        return path == null || path.contains("://") ? Optional.empty() : Optional.of(Path.of(path));
    }

    /** A folder of another file system that its blobs are written to, and that holds or lies within this one. */
    public Optional<String> remoteFolderOverlapping(String uri) {
        String other = comparable(uri);
        return Stream.of(path, staging)
                .filter(folder -> folder != null && folder.contains("://"))
                .map(folder -> folder + "/")
                .filter(folder -> comparable(folder).startsWith(other) || other.startsWith(comparable(folder)))
                .findFirst();
    }

    /** Without the properties, which may hold secrets. */
    @Override
    public String toString() {
        return path == null ? "HBase at " + hbase : path;
    }

    /** One form for those that Hadoop takes to be the same folder, ending in a slash. */
    private static String comparable(String uri) {
        return (uri + "/")
                .replaceFirst("^s3://", "s3a://")
                .replaceFirst("^(hdfs://[^/]*):8020/", "$1/")
                .replaceAll("/+", "/");
    }
}
