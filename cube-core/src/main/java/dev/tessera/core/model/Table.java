package dev.tessera.core.model;

import dev.tessera.core.column.DataType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source table, named as queries name it: {@code sales} or {@code shop.sales}. */
public record Table(
        String name,
        List<TableColumn> columns,
        @Nullable StreamSource stream,
        @Nullable BatchSource batch,
        Duration refresh) {

    /** A column, and where each source keeps it. */
    public record TableColumn(String name, DataType type, Mapping stream, Mapping batch) {}

    /**
     * How to find and read a column in one source.
     *
     * @param path the field's name, after the names of the fields that it is nested in
     * @param format for a date or timestamp, a Java pattern, {@link #SPREADSHEET_DAYS} or one of {@link #EPOCH_FORMATS};
     *     for a number, one of {@link #NUMBER_FORMATS}
     * @param position in a file without a header, from 1
     * @param nulls the texts that stand for a missing value
     * @param rounds whether a number with more places than a decimal column has is rounded; if not, it is rejected
     */
    public record Mapping(
            List<String> path, @Nullable String format, int position, List<String> nulls, boolean rounds) {
        public static final String DECIMAL_POINT = "decimal_point";
        public static final String DECIMAL_COMMA = "decimal_comma";
        public static final List<String> NUMBER_FORMATS = List.of(DECIMAL_POINT, DECIMAL_COMMA);
        public static final List<String> EPOCH_FORMATS =
                List.of("epoch_seconds", "epoch_millis", "epoch_micros", "epoch_nanos");
        public static final String SPREADSHEET_DAYS = "spreadsheet_days";

        public Mapping(List<String> path, @Nullable String format, int position) {
            this(path, format, position, List.of(), true);
        }
    }

    /**
     * Properties are kept as written; {@code ${ENV}} is expanded where the client is made.
     *
     * @param start where a new stream begins: {@code earliest}, {@code latest} or a time
     */
    public record StreamSource(String kafka, String topic, Map<String, String> properties, String start) {
        public static final String EARLIEST = "earliest";
        public static final String LATEST = "latest";

        public StreamSource(String kafka, String topic, Map<String, String> properties) {
            this(kafka, topic, properties, EARLIEST);
        }

        @Override
        public String toString() {
            return topic + " at " + kafka;
        }
    }

    /**
     * Exactly one of {@code files} and {@code hive} is set.
     *
     * @param within the only folders that may be read, for a source that a project's user chose; null for any
     */
    public record BatchSource(
            @Nullable FileSource files,
            @Nullable HiveSource hive,
            @Nullable Partitioning partition,
            @Nullable List<String> within) {
        public BatchSource(@Nullable FileSource files, @Nullable HiveSource hive, @Nullable Partitioning partition) {
            this(files, hive, partition, null);
        }
    }

    /** An absolute file, folder or glob. What is null is inferred. */
    public record FileSource(
            String location,
            @Nullable String format,
            boolean header,
            @Nullable String delimiter,
            String encoding) {}

    public record HiveSource(String metastore, String table) {}

    /** The partition column that tracks time, and how many neighbours on each side a build reads too. */
    public record Partitioning(String column, String format, int slack) {}
}
