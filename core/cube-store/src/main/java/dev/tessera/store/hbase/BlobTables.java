package dev.tessera.store.hbase;

import com.google.common.base.Splitter;
import com.google.common.math.LongMath;
import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.hadoop.HadoopErrors;
import java.io.IOException;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names, creates and splits a store's tables: one in each project's namespace, however many segments there are, and one in
 * the namespace {@code tessera} for what belongs to no project.
 */
final class BlobTables {
    private static final Logger LOG = LoggerFactory.getLogger(BlobTables.class);
    private static final String NAMESPACE = "tessera";
    private static final int MAX_PLANNED_REGIONS = 256;
    private static final Duration SPLIT_PATIENCE = Duration.ofSeconds(30);

    private final Connection connection;
    private final String qualifier;
    private final long regionBytes;
    private final Set<TableName> existing = ConcurrentHashMap.newKeySet();

    BlobTables(Connection connection, String qualifier) {
        this.connection = connection;
        this.qualifier = qualifier;
        // HBase splits a region that reaches this size; at half of it there is room to grow.
        this.regionBytes =
                connection.getConfiguration().getLong(HConstants.HREGION_MAX_FILESIZE, HConstants.DEFAULT_MAX_FILE_SIZE)
                        / 2;
    }

    /** The table of a key, or of a folder that lies within one project. */
    TableName of(String key) {
        List<String> names = Splitter.on('/').splitToList(key);
        if (!key.startsWith(BlobStore.PARTS) || names.size() < 3) {
            return TableName.valueOf(NAMESPACE, qualifier);
        }
        // A namespace may have no dash, and no two projects may share one.
        return TableName.valueOf(
                NAMESPACE + "_" + names.get(1).replace("_", "__").replace("-", "_d"), qualifier);
    }

    /** Those that exist and may have keys below a folder. Only parts are in the projects' own. */
    List<TableName> holding(String folder) throws IOException {
        String projects = folder.isEmpty() || folder.startsWith(BlobStore.PARTS) ? "(_\\w+)?:" : ":";
        try (Admin admin = connection.getAdmin()) {
            return List.of(admin.listTableNames(Pattern.compile(NAMESPACE + projects + Pattern.quote(qualifier))));
        }
    }

    /** Creates a table if it is missing, with regions for this many bytes and at least one for each region server. */
    void ensure(TableName table, long bytes) throws IOException {
        if (existing.contains(table)) {
            return;
        }
        try (Admin admin = connection.getAdmin()) {
            if (!admin.tableExists(table)) {
                ensureNamespace(admin, table.getNamespaceAsString());
                create(
                        admin,
                        table,
                        Math.max(regionsFor(bytes), admin.getRegionServers().size()));
            }
        }
        existing.add(table);
    }

    /** Splits a table's widest regions until there are enough for what it holds and this many more bytes. */
    void grow(TableName table, long bytes) throws IOException, InterruptedException {
        try (Admin admin = connection.getAdmin()) {
            int wanted = regionsFor(storedBytes(admin, table) + bytes);
            for (List<RegionInfo> regions = admin.getRegions(table);
                    regions.size() < wanted;
                    regions = admin.getRegions(table)) {
                RegionInfo widest = Collections.max(regions, Comparator.comparingInt(BlobTables::width));
                byte[] middle = RowKeys.boundary(RowKeys.saltOf(widest.getStartKey(), 0) + width(widest) / 2);
                admin.splitRegionAsync(widest.getRegionName(), middle)
                        .get(SPLIT_PATIENCE.toSeconds(), TimeUnit.SECONDS);
            }
        } catch (DoNotRetryIOException | ExecutionException | TimeoutException e) {
            // A region cannot be split again until the files of its last split have been compacted.
            LOG.info("HBase will split {} as it grows, since it would not now: {}", table, HadoopErrors.of(e));
        }
    }

    private int regionsFor(long bytes) {
        return (int) Math.min(MAX_PLANNED_REGIONS, LongMath.divide(bytes, regionBytes, RoundingMode.CEILING));
    }

    private static int width(RegionInfo region) {
        return RowKeys.saltOf(region.getEndKey(), RowKeys.SALTS) - RowKeys.saltOf(region.getStartKey(), 0);
    }

    private static long storedBytes(Admin admin, TableName table) throws IOException {
        long bytes = 0;
        for (ServerName server : admin.getRegionServers()) {
            for (RegionMetrics region : admin.getRegionMetrics(server, table)) {
                bytes += (long) region.getStoreFileSize().get(Size.Unit.BYTE);
            }
        }
        return bytes;
    }

    /** Asks first, since an operator may make the namespaces and keep the right to do so. */
    private static void ensureNamespace(Admin admin, String namespace) throws IOException {
        if (!List.of(admin.listNamespaces()).contains(namespace)) {
            try {
                admin.createNamespace(NamespaceDescriptor.create(namespace).build());
            } catch (NamespaceExistException e) {
                LOG.debug("Another writer has made namespace {}", namespace, e);
            }
        }
    }

    private static void create(Admin admin, TableName table, int regions) throws IOException {
        TableDescriptor descriptor = TableDescriptorBuilder.newBuilder(table)
                // Else HBase would merge the regions that are still empty.
                .setNormalizationEnabled(false)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(RowKeys.Family.META.bytes()))
                .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(RowKeys.Family.DATA.bytes())
                        .setBloomFilterType(BloomType.ROW)
                        .build())
                .build();
        byte[][] boundaries = IntStream.range(1, regions)
                .mapToObj(region -> RowKeys.boundary(RowKeys.SALTS * region / regions))
                .toArray(byte[][]::new);
        try {
            admin.createTable(descriptor, boundaries);
        } catch (TableExistsException e) {
            LOG.debug("Another writer has made table {}", table, e);
        }
    }
}
