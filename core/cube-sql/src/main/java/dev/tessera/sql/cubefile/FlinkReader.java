package dev.tessera.sql.cubefile;

import com.google.common.collect.ImmutableSortedMap;
import dev.tessera.core.model.FlinkTuning;
import dev.tessera.sql.yaml.Entry;
import java.util.Map;
import java.util.TreeMap;

/** Reads a cube's {@code flink} key. */
final class FlinkReader {
    /**
     * Whoever may apply a cube writes these, so they are only those that cannot load code, reach files or take more of a
     * cluster. The server's configuration may set any.
     */
    private static final ImmutableSortedMap<String, Form> HARMLESS = ImmutableSortedMap.of(
            "execution.buffer-timeout.enabled", new Form("true|false", "true or false"),
            "execution.buffer-timeout.interval", new Form("[1-9]\\d{0,3} ?ms", "1 ms to 9999 ms"),
            "restart-strategy.fixed-delay.delay", new Form("[1-9]\\d{0,2} ?s", "1 s to 999 s"));

    private record Form(String pattern, String words) {}

    private FlinkReader() {}

    static FlinkTuning read(Entry flink) {
        flink.allowing("parallelism", "stream_parallelism", "settings");
        Map<String, String> settings = new TreeMap<>();
        flink.find("settings").map(Entry::members).orElse(Map.of()).forEach((key, value) -> {
            Form form = HARMLESS.get(key);
            if (form == null) {
                throw value.error("A cube may set only " + String.join(", ", HARMLESS.keySet())
                        + ". Other Flink settings belong in the server's configuration.");
            }
            if (!value.text().matches(form.pattern())) {
                throw value.error("This takes " + form.words() + ", not " + value.text());
            }
            settings.put(key, value.text());
        });
        return new FlinkTuning(
                flink.find("parallelism").map(tasks -> tasks.integer(1)).orElse(null),
                flink.find("stream_parallelism").map(tasks -> tasks.integer(1)).orElse(null),
                settings);
    }
}
