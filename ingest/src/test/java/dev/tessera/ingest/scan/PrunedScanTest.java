package dev.tessera.ingest.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.Vector;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.core.source.SourceRequest;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.source.BatchSources;
import dev.tessera.ingest.split.Split;
import dev.tessera.ingest.split.SplitReader;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.ExpressionCompiler;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import dev.tessera.testing.DuckDb;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a scan skips or decodes late, its rows are those of a plain read with a filter, and DuckDB's. */
class PrunedScanTest {
    private static final int ROWS = 20_000;
    private static final int FILTERS = 50;
    private static final List<String> OPERATORS =
            Op.COMPARISONS.stream().sorted().toList();

    private final Scans scans = new Scans();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"ROW_GROUP_SIZE 2048", "PARQUET_VERSION v2, COMPRESSION zstd", "PARTITION_BY (part)"})
    void filesOfDuckDb(String options) throws Exception {
        Path location = folder.resolve("a.parquet");
        try (DuckDb duck = DuckDb.singleThreaded()) {
            duck.execute("""
                    COPY (SELECT i AS n, (i // 5000)::BIGINT AS part, nullif(i %% 7, 3)::INT AS few, (2147480000 + i)::UINTEGER AS u32,
                      9223372036854770000::UBIGINT + i::UBIGINT AS u64, CASE WHEN i %% 3001 = 7 THEN 'nan'::DOUBLE ELSE i / 8 - 99 END AS d,
                      ((i - 9999) / 100)::DECIMAL(8,2) AS d8, (i - 9999)::DECIMAL(38,4) * 98765432109876543210 AS d38,
                      ['é', '', NULL, 'tea'][1 + (i // 3000 + i %% 2) %% 4] AS word, CASE WHEN i %% 9 > 0 THEN 'u' || i END AS id,
                      CASE WHEN i // 4096 <> 1 THEN DATE '1969-12-01' + (i // 100)::INT END AS day,
                      TIMESTAMP '2024-03-01' + to_seconds(i * 61) AS ts
                    FROM range(%d) t(i)) TO '%s' (FORMAT parquet, %s)""".formatted(ROWS, location, options));
            agree(
                    duck,
                    Tables.inferred(location),
                    Files.isDirectory(location) ? location + "/*/*" : location.toString());
        }
    }

    @ParameterizedTest
    @EnumSource(WriterVersion.class)
    void smallPagesWithAnIndex(WriterVersion version) throws Exception {
        MessageType schema = MessageTypeParser.parseMessageType("""
                message m { required int64 n; optional binary s (STRING); optional boolean b; optional double d;
                  required binary long (STRING); optional int32 x; required int32 few; }""");
        Path file = folder.resolve("a.parquet");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .withWriterVersion(version)
                .withPageRowCountLimit(700)
                .withDictionaryPageSize(2048)
                .withColumnIndexTruncateLength(4)
                .withStatisticsTruncateLength(4)
                .build()) {
            for (int i = 0; i < ROWS; i++) {
                Group row = new SimpleGroup(schema)
                        .append("n", (long) i)
                        .append("long", "é" + (10_000 + i))
                        .append("few", i * i % 301);
                if (i % 3 > 0 && i / 2000 != 4) {
                    row.append("s", "v" + (i < ROWS / 2 ? i % 10 : i))
                            .append("b", i % 5 == 0)
                            .append("d", i / 4.0)
                            .append("x", -i / 50);
                }
                writer.write(row);
            }
        }
        Table table = Tables.inferred(file);
        try (DuckDb duck = DuckDb.singleThreaded()) {
            agree(duck, table, file.toString());
        }
        SourceRequest one =
                Scans.request(table, Exprs.compare(Op.EQUAL, Scans.column(table, "n"), Exprs.literal(15_001)), "s");
        AtomicLong read = new AtomicLong();
        assertThat(scans.rows(one, scans.list(one), Map.of(), (rows, bytes) -> read.addAndGet(rows)))
                .containsExactly("v15001");
        assertThat(read.get()).isBetween(1L, 800L);
    }

    private void agree(DuckDb duck, Table table, String files) throws SQLException {
        // From a table, so that DuckDB does not prune by statistics that leave NaN out.
        duck.execute("CREATE TABLE t AS FROM read_parquet('" + files + "')");
        List<ColumnBatch> batches = new ArrayList<>();
        BatchSources sources = new BatchSources();
        for (Split split : sources.plan(table, TimeRange.ALL, Long.MAX_VALUE)) {
            try (SplitReader reader = sources.splits()
                    .open(
                            split,
                            Projection.ofTable(table, ZoneOffset.UTC),
                            TimeRange.ALL,
                            reject -> fail(reject.toString()))) {
                for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
                    batches.add(batch);
                }
            }
        }
        ColumnBatch all = ColumnBatch.concat(batches);
        List<String> names =
                table.columns().stream().map(Table.TableColumn::name).toList();
        Random random = new Random(16);
        for (int round = 0; round < FILTERS; round++) {
            Expr filter = Exprs.and(condition(random, names, all), condition(random, names, all));
            int shown = random.nextInt(names.size());
            int[] rows = ExpressionCompiler.compile(filter, names).matches(all);
            List<String> plain =
                    Reading.rows(new ColumnBatch(List.of(all.column(names.indexOf("n")), all.column(shown)), all.size())
                            .select(rows, rows.length));
            String sql = ExprSql.render(filter);
            assertThat(scans.rows(Scans.request(table, filter, "n", names.get(shown))))
                    .as(sql)
                    .isEqualTo(plain);
            assertThat(Reading.rows(duck, "SELECT count(*) FROM t WHERE " + sql))
                    .as(sql)
                    .containsExactly(String.valueOf(rows.length));
        }
    }

    private static Expr condition(Random random, List<String> names, ColumnBatch all) {
        int place = random.nextInt(names.size());
        Vector values = all.column(place);
        Expr column = new Expr.Column(names.get(place), values.type());
        List<Expr.Literal> some = random.ints(3, 0, all.size())
                .mapToObj(row -> Expr.Literal.of(values.value(row), values.type()))
                .toList();
        return switch (random.nextInt(10)) {
            case 0 -> Exprs.isNull(column);
            case 1 -> Exprs.in(column, some);
            case 2 -> Exprs.not(condition(random, names, all));
            case 3, 4 -> Exprs.or(condition(random, names, all), condition(random, names, all));
            default -> Exprs.compare(OPERATORS.get(random.nextInt(OPERATORS.size())), column, some.get(0));
        };
    }
}
