package dev.tessera.sandbox.metastore;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "add-table",
        description = "Register a folder of Parquet or ORC files as an external Hive table, with its key=value folders"
                + " as partitions. Run again, it adds the new partitions.")
final class AddTableCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "DB.TABLE", description = "The table; a missing database is created.")
    String table;

    @Parameters(index = "1", paramLabel = "DIR", description = "The table's folder.")
    Path directory;

    @Option(names = "--metastore", paramLabel = "URI", required = true, description = "thrift://HOST:PORT")
    URI address;

    @Override
    public Integer call() throws IOException, TException {
        if (!table.matches("\\w+\\.\\w+")) {
            throw new ParameterException(spec.commandLine(), "name the table as DB.TABLE, not '" + table + "'");
        }
        if (!"thrift".equals(address.getScheme()) || address.getPort() < 0) {
            throw new ParameterException(spec.commandLine(), "--metastore takes thrift://HOST:PORT, not " + address);
        }
        String[] names = table.toLowerCase(Locale.ROOT).split("\\.", 2);
        TableFolder folder = new TableFolder(directory);
        try (MetastoreAdmin metastore = new MetastoreAdmin(address)) {
            int added = metastore.register(names[0], names[1], folder);
            spec.commandLine().getOut().println("Registered " + table + "; new partitions: " + added + ".");
        } catch (TTransportException e) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "no metastore answers at " + address, e);
        }
        return 0;
    }
}
