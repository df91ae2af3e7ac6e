package dev.tessera.bench.peer;

import dev.tessera.testing.DuckDb;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.segment.readers.GenericRowRecordReader;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.StarTreeIndexConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/**
 * Builds the events as a Pinot segment a day, with a star-tree made for each query. Users become dense integers first,
 * since Pinot's bitmaps hash strings and would not be exact.
 */
final class PinotSegments {
    /** Splits on the filtered dimensions, and leaves the grouped ones as runs of records. */
    private static final int MAX_LEAF_RECORDS = 2000;

    private static final List<String> AGGREGATES =
            List.of("COUNT__*", "SUM__bytes", "MAX__latency_ms", "DISTINCTCOUNTBITMAP__user_id");

    private PinotSegments() {}

    static Schema schema() {
        Schema.SchemaBuilder schema = new Schema.SchemaBuilder().setSchemaName("events");
        List.of("dt", "api", "app", "region", "device")
                .forEach(name -> schema.addSingleValueDimension(name, DataType.STRING));
        List.of("hr", "status", "user_id").forEach(name -> schema.addSingleValueDimension(name, DataType.INT));
        return schema.addMetric("latency_ms", DataType.INT)
                .addMetric("bytes", DataType.LONG)
                .build();
    }

    /** Each cuboid is its dimensions in split order, with commas. A query takes the first that has all it needs. */
    static void build(Path parquet, Path folder, List<String> cuboids) throws Exception {
        TableConfig table = new TableConfigBuilder(TableType.OFFLINE)
                .setTableName("events")
                .setStarTreeIndexConfigs(cuboids.stream()
                        .map(cuboid -> new StarTreeIndexConfig(
                                List.of(cuboid.split(",", -1)), null, AGGREGATES, null, MAX_LEAF_RECORDS))
                        .toList())
                .build();
        try (DuckDb database = DuckDb.inMemory()) {
            database.execute("CREATE VIEW events AS FROM " + DuckDb.literal(parquet));
            database.execute("""
                    CREATE TABLE users AS
                    SELECT user_id, (row_number() OVER ())::INT AS id FROM (SELECT DISTINCT user_id FROM events)
                    """);
            for (List<String> day : database.query("SELECT DISTINCT dt FROM events")) {
                List<GenericRow> rows = new ArrayList<>();
                database.read("""
                        SELECT dt::TEXT AS dt, hr, api, app, region, device, status, id AS user_id, latency_ms, bytes
                        FROM events JOIN users USING (user_id) WHERE events.dt = DATE '%s'
                        """.formatted(day.get(0)), result -> read(result, rows));
                SegmentGeneratorConfig segment = new SegmentGeneratorConfig(table, schema());
                segment.setOutDir(folder.toString());
                segment.setSegmentName("events_" + day.get(0));
                SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
                driver.init(segment, new GenericRowRecordReader(rows));
                driver.build();
            }
        }
    }

    private static void read(ResultSet result, List<GenericRow> rows) throws SQLException {
        int columns = result.getMetaData().getColumnCount();
        while (result.next()) {
            GenericRow row = new GenericRow();
            for (int column = 1; column <= columns; column++) {
                row.putValue(result.getMetaData().getColumnLabel(column), result.getObject(column));
            }
            rows.add(row);
        }
    }
}
