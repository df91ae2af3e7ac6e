package dev.tessera.bench.workload;

import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Ten days of payments, kept row by row. Each account has 5,000, spread over all the days. */
public record Payments(long rows) implements Workload {
    public static final int ROWS_PER_ACCOUNT = 5000;
    public static final List<String> ORDER = List.of("account", "ts");

    private static final long MICROS = Duration.ofDays(10).toNanos() / 1000;
    /** A prime, which deals the accounts out in no order. */
    private static final int STRIDE = 1_000_003;

    @Override
    public String name() {
        return "payments";
    }

    @Override
    public List<String> tables() {
        return List.of(name());
    }

    @Override
    public Map<String, String> cubes(Variant variant) {
        return Map.of("payments_cube", """
                name: payments_cube
                tables: {payments: {batch: {files: payments.parquet}}}
                time: {column: ts, grain: day, segment: day}
                dimensions: [channel]
                measures: [SUM(amount)]
                detail: {columns: [account, ts, merchant, channel, amount], order: [%s]}
                merge: []
                """.formatted(String.join(", ", ORDER)));
    }

    /** The statements of 600 accounts, all different if there are so many. */
    @Override
    public List<Query> queries() {
        return LongStream.range(0, 600)
                .map(index -> index * STRIDE % accounts())
                .mapToObj(account -> new Query(
                        "account " + account,
                        "SELECT ts, merchant, channel, amount FROM payments WHERE account = %d ORDER BY ts"
                                .formatted(account)))
                .toList();
    }

    @Override
    public void generate(DuckDb database, long count) throws SQLException {
        database.execute("""
                CREATE VIEW payments AS
                SELECT TIMESTAMP '2026-01-01' + to_microseconds(i * %d) AS ts, i * %d %% %d AS account,
                       'merchant ' || hash(i, 1) %% 10000 AS merchant,
                       ['card', 'cash', 'transfer', 'wallet'][1 + (hash(i, 2) %% 4)::INT] AS channel,
                       (hash(i, 3) %% 100000)::BIGINT AS amount
                FROM range(%d) t(i)
                """.formatted(MICROS / count, STRIDE, accounts(), count));
    }

    private long accounts() {
        return Math.max(1, rows / ROWS_PER_ACCOUNT);
    }
}
