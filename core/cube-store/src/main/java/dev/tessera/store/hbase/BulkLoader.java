package dev.tessera.store.hbase;

import dev.tessera.core.segment.Blob;
import dev.tessera.store.hadoop.HadoopClient;
import java.io.Closeable;
import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes a blob as HFiles, one for each stripe, and has the region servers adopt them: no log, no flush, no copy. */
final class BulkLoader {
    private final HadoopClient hadoop;
    private final Configuration configuration;
    private final Path staging;

    BulkLoader(HadoopClient hadoop, Configuration configuration, Path staging) {
        this.hadoop = hadoop;
        this.configuration = new Configuration(configuration);
        this.staging = staging;
        this.configuration.setInt(BulkLoadHFiles.MAX_FILES_PER_REGION_PER_FAMILY, Integer.MAX_VALUE);
        this.configuration.set(HConstants.TEMPORARY_FS_DIRECTORY_KEY, staging.toString());
    }

    void load(TableName table, RowKeys rows, Blob content) throws IOException {
        FileSystem files = hadoop.fileSystem(staging);
        Path folder = new Path(staging, UUID.randomUUID().toString());
        Path family = new Path(folder, Bytes.toString(RowKeys.Family.DATA.bytes()));
        try (Closeable removal = () -> files.delete(folder, true)) {
            int cells = RowKeys.cellCount(content.length());
            for (int first = 0; first < cells; first += RowKeys.STRIPE_CELLS) {
                Path file = new Path(family, UUID.randomUUID().toString().replace("-", ""));
                write(files, file, rows, content, first, Math.min(cells, first + RowKeys.STRIPE_CELLS));
            }
            BulkLoadHFiles.create(configuration).bulkLoad(table, folder);
        }
    }

    private void write(FileSystem files, Path file, RowKeys rows, Blob content, int first, int end) throws IOException {
        long now = System.currentTimeMillis();
        StoreFileWriter writer = new StoreFileWriter.Builder(configuration, CacheConfig.DISABLED, files)
                .withFilePath(file)
                .withBloomType(BloomType.ROW)
                .withMaxKeyCount(end - first)
                .withFileContext(new HFileContextBuilder().build())
                .build();
        try (Closeable closing = writer::close) {
            for (int cell = first; cell < end; cell++) {
                writer.append(new KeyValue(
                        rows.row(cell),
                        RowKeys.Family.DATA.bytes(),
                        HConstants.EMPTY_BYTE_ARRAY,
                        now,
                        RowKeys.cell(content, cell)));
            }
            writer.appendTrackedTimestampsToMetadata();
        }
    }
}
