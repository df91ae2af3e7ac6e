package dev.tessera.sandbox.metastore;

import com.google.common.collect.Lists;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** A connection to a metastore, for registering folders as external tables. */
final class MetastoreAdmin implements AutoCloseable {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int READ_MILLIS = 60_000;
    private static final int PROBE_MILLIS = 3_000;
    private static final int PARTITIONS_PER_CALL = 500;

    private final TSocket socket;
    private final ThriftHiveMetastore.Client client;

    MetastoreAdmin(URI address) throws TTransportException {
        this(address, READ_MILLIS);
    }

    private MetastoreAdmin(URI address, int readMillis) throws TTransportException {
        socket = new TSocket(new TConfiguration(), address.getHost(), address.getPort(), readMillis, CONNECT_MILLIS);
        socket.open();
        client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    }

    static boolean answers(URI address) {
        try (MetastoreAdmin metastore = new MetastoreAdmin(address, PROBE_MILLIS)) {
            return !metastore.client.get_all_databases().isEmpty();
        } catch (TException notYet) {
            return false;
        }
    }

    /** For a server that would answer only after a login. */
    static boolean listens(URI address) {
        try {
            new MetastoreAdmin(address, PROBE_MILLIS).close();
            return true;
        } catch (TTransportException notYet) {
            return false;
        }
    }

    ThriftHiveMetastore.Client client() {
        return client;
    }

    /** Creates what is missing of the database, the table and its partitions; returns the number of new partitions. */
    int register(String database, String name, TableFolder folder) throws TException, IOException {
        if (!client.get_all_databases().contains(database)) {
            Database created = new Database();
            created.setName(database);
            client.create_database(created);
        }
        if (!client.get_all_tables(database).contains(name)) {
            client.create_table(externalTable(database, name, folder));
        }
        Table table = client.get_table_req(new GetTableRequest(database, name)).getTable();
        List<String> keys =
                table.getPartitionKeys().stream().map(FieldSchema::getName).toList();
        if (!table.getSd().getLocation().equals(location(folder.root())) || !keys.equals(folder.partitionKeys())) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "table %s.%s already exists, at %s and partitioned by %s"
                            .formatted(database, name, table.getSd().getLocation(), keys));
        }
        return keys.isEmpty() ? 0 : addPartitions(table, folder);
    }

    @Override
    public void close() {
        socket.close();
    }

    private static Table externalTable(String database, String name, TableFolder folder) throws IOException {
        StorageDescriptor storage = TableFormat.describe(folder.newestFile());
        storage.getCols().removeIf(column -> folder.partitionKeys().contains(column.getName()));
        storage.setLocation(location(folder.root()));
        Table table = new Table();
        table.setDbName(database);
        table.setTableName(name);
        table.setTableType("EXTERNAL_TABLE");
        table.putToParameters("EXTERNAL", "TRUE");
        table.setSd(storage);
        table.setPartitionKeys(folder.partitionKeys().stream()
                .map(key -> new FieldSchema(key, "string", null))
                .toList());
        return table;
    }

    private int addPartitions(Table table, TableFolder folder) throws TException {
        List<Partition> partitions = new ArrayList<>();
        folder.partitions().forEach((path, values) -> {
            StorageDescriptor storage = table.getSd().deepCopy();
            storage.setLocation(location(path));
            partitions.add(new Partition(values, table.getDbName(), table.getTableName(), 0, 0, storage, Map.of()));
        });
        int added = 0;
        for (List<Partition> some : Lists.partition(partitions, PARTITIONS_PER_CALL)) {
            added += client.add_partitions_req(
                            new AddPartitionsRequest(table.getDbName(), table.getTableName(), some, true))
                    .getPartitionsSize();
        }
        return added;
    }

    /** A location is a Hadoop path, not a URI: nothing in it is escaped again. */
    private static String location(Path path) {
        return "file:" + path;
    }
}
