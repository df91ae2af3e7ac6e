package dev.tessera.system;

import dev.tessera.system.harness.TestServer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A small cube, and events for it. */
final class Sales {
    private Sales() {}

    /** Cube {@code <table>_cube}; {@code sources} are the table's {@code stream} and {@code batch} keys. */
    static String cube(String table, String sources) {
        return """
                name: %1$s_cube
                tables:
                  %1$s: {columns: {ts: timestamp, item: string, buyer: string, units: bigint}, %2$s}
                time: {column: ts}
                dimensions: [item]
                measures: ["SUM(units)", "COUNT(DISTINCT buyer)"]
                """.formatted(table, sources);
    }

    /** JSON lines of one day, numbered in {@code units} and {@code buyer}. */
    static String events(String day, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> "{\"ts\": \"%sT10:00:00\", \"item\": \"i%d\", \"buyer\": \"b%d\", \"units\": %d}\n"
                        .formatted(day, n % 3, n, n))
                .collect(Collectors.joining());
    }

    static long rows(TestServer server, String table) {
        return server.answer("SELECT COUNT(*) FROM " + table).at("/rows/0/0").asLong();
    }
}
