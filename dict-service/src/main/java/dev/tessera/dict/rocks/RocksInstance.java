package dev.tessera.dict.rocks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** An open RocksDB, with the native options that must outlive it. Every RocksDB in Tessera is opened here. */
public record RocksInstance(RocksDB database, Options options) implements AutoCloseable {
    /** Makes the folder and the database if they are missing. */
    public static RocksInstance open(Path folder, Consumer<Options> tuning) throws RocksDBException, IOException {
        RocksDB.loadLibrary();
        Options options = new Options()
                .setCreateIfMissing(true)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2)
                .setStatsDumpPeriodSec(0);
        tuning.accept(options);
        try {
            return new RocksInstance(
                    RocksDB.open(options, Files.createDirectories(folder).toString()), options);
        } catch (RocksDBException | IOException e) {
            options.close();
            throw e;
        }
    }

    @Override
    public void close() {
        database.close();
        options.close();
    }
}
