package dev.tessera.store.hbase;

import static org.apache.hadoop.hbase.HConstants.EMPTY_BYTE_ARRAY;

import com.google.common.collect.Lists;
import dev.tessera.core.segment.Blob;
import dev.tessera.store.blob.Backend;
import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.hadoop.HadoopClient;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/** Blobs as cells in HBase, laid out as {@link RowKeys} says in the tables of {@link BlobTables}. */
public final class HBaseBackend implements Backend {
    /** Below this, a bulk load takes longer than writing the cells, and leaves a small file to compact. */
    private static final int BULK_BYTES = 16 << 20;

    private static final int CELLS_PER_CALL = 64;

    private final HadoopClient hadoop;
    private final Connection connection;
    private final BlobTables tables;
    private final @Nullable BulkLoader bulk;

    private interface Work<T> {
        T on(Table table) throws IOException;
    }

    /** Without a staging folder, large blobs are written as small ones are. */
    public HBaseBackend(HadoopClient hadoop, String quorum, @Nullable String staging, String tableName)
            throws IOException {
        Configuration configuration = HBaseConfiguration.create(hadoop.configuration());
        int znode = quorum.indexOf('/');
        configuration.set(HConstants.ZOOKEEPER_QUORUM, znode < 0 ? quorum : quorum.substring(0, znode));
        if (znode >= 0) {
            configuration.set(HConstants.ZOOKEEPER_ZNODE_PARENT, quorum.substring(znode));
        }
        this.hadoop = hadoop;
        this.connection =
                hadoop.call(() -> ConnectionFactory.createConnection(configuration, User.create(hadoop.user())));
        // The client goes on without it, and would then try each call for as long as it may.
        if (connection.getClusterId() == null) {
            connection.close();
            throw new IOException("its ZooKeeper does not answer, or knows no HBase under "
                    + configuration.get(HConstants.ZOOKEEPER_ZNODE_PARENT));
        }
        this.tables = new BlobTables(connection, tableName);
        this.bulk = staging == null ? null : new BulkLoader(hadoop, configuration, new Path(staging));
    }

    @Override
    public void check() throws IOException {
        hadoop.call(() -> {
            try (Admin admin = connection.getAdmin()) {
                return admin.tableExists(tables.of(""));
            }
        });
    }

    /** The length goes first, so that listing finds a failed write, and last, in case it was collected meanwhile. */
    @Override
    public void write(String key, Blob content) throws IOException {
        RowKeys rows = new RowKeys(key);
        Put length = new Put(rows.row(0))
                .addColumn(RowKeys.Family.META.bytes(), EMPTY_BYTE_ARRAY, RowKeys.meta(content.length()));
        inTable(tables.of(key), table -> {
            tables.ensure(table.getName(), content.length());
            table.put(length);
            if (bulk != null && content.length() >= BULK_BYTES) {
                bulk.load(table.getName(), rows, content);
            } else {
                for (List<Integer> cells : calls(content.length())) {
                    table.put(cells.stream()
                            .map(cell -> new Put(rows.row(cell))
                                    .addColumn(
                                            RowKeys.Family.DATA.bytes(), EMPTY_BYTE_ARRAY, RowKeys.cell(content, cell)))
                            .toList());
                }
            }
            table.put(length);
            return true;
        });
    }

    @Override
    public long length(String key) throws IOException {
        return inTable(tables.of(key), table -> lengthOf(table, new RowKeys(key)))
                .orElseThrow(() -> missing(key));
    }

    @Override
    public byte[] read(String key, long length, long offset, int count) throws IOException {
        RowKeys rows = new RowKeys(key);
        List<Get> gets = IntStream.range(
                        Math.toIntExact(offset / RowKeys.CELL_BYTES), RowKeys.cellCount(offset + count))
                // The reader has a cache of its own, so the region server's is left to other tables.
                .mapToObj(cell -> new Get(rows.row(cell))
                        .addFamily(RowKeys.Family.DATA.bytes())
                        .setCacheBlocks(false))
                .toList();
        ByteBuffer bytes = ByteBuffer.allocate(count);
        int skip = (int) (offset % RowKeys.CELL_BYTES);
        for (Result result : inTable(tables.of(key), table -> table.get(gets))) {
            byte[] cell = result.value();
            int wanted = Math.min(RowKeys.CELL_BYTES - skip, bytes.remaining());
            if (cell == null || cell.length < skip + wanted) {
                throw missing(key);
            }
            bytes.put(cell, skip, wanted);
            skip = 0;
        }
        return bytes.array();
    }

    @Override
    public List<BlobStore.Entry> list(String folder) throws IOException {
        List<BlobStore.Entry> entries = new ArrayList<>();
        for (TableName name : hadoop.call(() -> tables.holding(folder))) {
            inTable(name, table -> {
                try (ResultScanner scanner = table.getScanner(new Scan().addFamily(RowKeys.Family.META.bytes()))) {
                    for (Result row = scanner.next(); row != null; row = scanner.next()) {
                        String key = RowKeys.keyOf(row.getRow());
                        if (key.startsWith(folder)) {
                            entries.add(new BlobStore.Entry(key, RowKeys.lengthIn(row.value())));
                        }
                    }
                }
                return true;
            });
        }
        return entries;
    }

    /** The length goes last, so that listing finds what a failed delete leaves. */
    @Override
    public void delete(String key) throws IOException {
        RowKeys rows = new RowKeys(key);
        inTable(tables.of(key), table -> {
            OptionalLong length = lengthOf(table, rows);
            if (length.isPresent()) {
                for (List<Integer> cells : calls(length.getAsLong())) {
                    // The client takes each delete off the list as it succeeds.
                    List<Delete> deletes = cells.stream()
                            .map(cell -> new Delete(rows.row(cell)).addFamily(RowKeys.Family.DATA.bytes()))
                            .collect(Collectors.toCollection(ArrayList::new));
                    table.delete(deletes);
                }
                table.delete(new Delete(rows.row(0)).addFamily(RowKeys.Family.META.bytes()));
            }
            return true;
        });
    }

    @Override
    public void expect(String folder, long bytes) throws IOException {
        hadoop.call(() -> {
            try {
                tables.ensure(tables.of(folder), bytes);
                tables.grow(tables.of(folder), bytes);
                return true;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("it was stopped");
            }
        });
    }

    @Override
    public void close() throws IOException {
        try (hadoop) {
            connection.close();
        }
    }

    private <T> T inTable(TableName name, Work<T> work) throws IOException {
        return hadoop.call(() -> {
            try (Table table = connection.getTable(name)) {
                return work.on(table);
            }
        });
    }

    private static OptionalLong lengthOf(Table table, RowKeys rows) throws IOException {
        try {
            byte[] meta = table.get(new Get(rows.row(0)).addFamily(RowKeys.Family.META.bytes()))
                    .value();
            return meta == null ? OptionalLong.empty() : OptionalLong.of(RowKeys.lengthIn(meta));
        } catch (TableNotFoundException neverWrittenTo) {
            return OptionalLong.empty();
        }
    }

    /** The numbers of a blob's cells, in groups that are each sent at once. */
    private static List<List<Integer>> calls(long length) {
        return Lists.partition(
                IntStream.range(0, RowKeys.cellCount(length)).boxed().toList(), CELLS_PER_CALL);
    }

    private static FileNotFoundException missing(String key) {
        return new FileNotFoundException("it does not hold " + key);
    }
}
