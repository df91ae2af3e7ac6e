package dev.tessera.system.console;

import dev.tessera.system.harness.TestServer;
import java.io.IOException;
import java.time.LocalDate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cubes for the console's tests, each in a project of its own name. */
final class Shop {
    static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    private Shop() {}

    /** Applies cube {@code <name>_cube} over table {@code <name>}, whose lines are {@code day,item,units}. */
    static void apply(TestServer server, String name, Stream<String> lines, String moreKeys)
            throws IOException, InterruptedException {
        server.write(
                name + ".csv", Stream.concat(Stream.of("dt,item,units"), lines).collect(Collectors.joining("\n")));
        server.apply("""
                name: %1$s_cube
                project: %1$s
                tables:
                  %1$s:
                    columns: {dt: date, item: string, units: "decimal(38,2)"}
                    batch: {files: %1$s.csv}
                time: {column: dt}
                dimensions: [item]
                measures: ["SUM(units)"]
                """.formatted(name) + moreKeys);
    }

    /** One sale on each of these days, counted from 2024-03-01. */
    static Stream<String> onDays(IntStream days) {
        return days.mapToObj(day -> LocalDate.of(2024, 3, 1).plusDays(day) + ",tea,1");
    }

    /** So many items, numbered from 0, with that number as their units. */
    static Stream<String> items(int count) {
        return IntStream.range(0, count).mapToObj(item -> "2024-03-01,item%05d,%1$d".formatted(item));
    }

    static String token(TestServer server, String project, String role, String... more)
            throws IOException, InterruptedException {
        Stream<String> add =
                Stream.of("users", "add", project + "_" + role + more.length, "--project", project, "--role", role);
        return server.run(Stream.concat(add, Stream.of(more)).toArray(String[]::new))
                .strip();
    }
}
