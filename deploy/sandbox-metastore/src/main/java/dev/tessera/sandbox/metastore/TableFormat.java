package dev.tessera.sandbox.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.Type;

/** The formats that a table can have, as the metastore describes them. */
enum TableFormat {
    PARQUET("PAR1", "parquet.MapredParquet", "parquet.serde.ParquetHiveSerDe") {
        @Override
        void addColumns(Path file, StorageDescriptor storage) throws IOException {
            try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
                for (Type field : reader.getFileMetaData().getSchema().getFields()) {
                    storage.addToCols(column(field.getName(), ParquetTypes.toHive(field)));
                }
            }
        }
    },
    ORC("ORC", "orc.Orc", "orc.OrcSerde") {
        @Override
        void addColumns(Path file, StorageDescriptor storage) throws IOException {
            try (Reader reader = OrcFile.createReader(
                    new org.apache.hadoop.fs.Path(file.toUri()), OrcFile.readerOptions(new Configuration()))) {
                TypeDescription schema = reader.getSchema();
                for (String name : schema.getFieldNames()) {
                    TypeDescription type =
                            schema.getChildren().get(schema.getFieldNames().indexOf(name));
                    storage.addToCols(column(name, type.toString()));
                }
            }
        }
    };

    private static final String HIVE_PACKAGE = "org.apache.hadoop.hive.ql.io.";

    private final String magic;
    private final String formatPrefix;
    private final String serde;

    TableFormat(String magic, String formatPrefix, String serde) {
        this.magic = magic;
        this.formatPrefix = HIVE_PACKAGE + formatPrefix;
        this.serde = HIVE_PACKAGE + serde;
    }

    /** The format and columns of a file. Hive's files have no extension, so the first bytes decide. */
    static StorageDescriptor describe(Path file) throws IOException {
        String start;
        try (InputStream bytes = Files.newInputStream(file)) {
            start = new String(bytes.readNBytes(4), UTF_8);
        }
        TableFormat format = Arrays.stream(values())
                .filter(candidate -> start.startsWith(candidate.magic))
                .findFirst()
                .orElseThrow(() -> new TesseraException(ErrorCode.INVALID_DATA, file + " is neither Parquet nor ORC"));
        StorageDescriptor storage = new StorageDescriptor();
        storage.setInputFormat(format.formatPrefix + "InputFormat");
        storage.setOutputFormat(format.formatPrefix + "OutputFormat");
        storage.setSerdeInfo(new SerDeInfo(null, format.serde, Map.of()));
        try {
            format.addColumns(file, storage);
        } catch (IOException | RuntimeException e) {
            throw new TesseraException(ErrorCode.INVALID_DATA, "cannot read " + file + ": " + e.getMessage(), e);
        }
        return storage;
    }

    abstract void addColumns(Path file, StorageDescriptor storage) throws IOException;

    private static FieldSchema column(String name, String type) {
        return new FieldSchema(name.toLowerCase(Locale.ROOT), type, null);
    }
}
