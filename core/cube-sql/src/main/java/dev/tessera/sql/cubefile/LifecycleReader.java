package dev.tessera.sql.cubefile;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.parser.CronParser;
import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.model.Schedule;
import dev.tessera.sql.yaml.Entry;
import java.util.List;
import java.util.Optional;

/** Reads the keys that say when data is built, replaced, merged and dropped, and where it is kept. */
final class LifecycleReader {
    private LifecycleReader() {}

    static Lifecycle read(Entry cube) {
        Lifecycle defaults = Lifecycle.DEFAULT;
        Optional<Entry> retention =
                cube.find("retention").filter(entry -> !entry.text().equals("forever"));
        if (retention.isPresent() && cube.find("time").isEmpty()) {
            throw retention.get().error("Data has no age in a cube without time");
        }
        return new Lifecycle(
                cube.find("reconcile")
                        .flatMap(reconcile -> reconcile.allowing("min_ratio").find("min_ratio"))
                        .map(ratio -> ratio.number(1))
                        .orElse(defaults.minRatio()),
                cube.find("grace").map(Entry::duration).orElse(defaults.grace()),
                cube.find("merge")
                        .map(spans -> spans.items().stream()
                                .map(Entry::positiveDuration)
                                .distinct()
                                .sorted()
                                .toList())
                        .orElse(defaults.mergeSpans()),
                retention.map(Entry::positiveDuration).orElse(null),
                cube.find("late")
                        .map(late -> late.oneOf(List.of(Lifecycle.Late.values())))
                        .orElse(defaults.late()),
                cube.find("schedule").map(LifecycleReader::schedule).orElse(null),
                cube.find("store").map(Entry::name).orElse(null),
                cube.find("flink").map(FlinkReader::read).orElse(defaults.flink()),
                cube.find("max_lag").map(Entry::duration).orElse(defaults.maxLag()));
    }

    private static Schedule schedule(Entry entry) {
        entry.allowing("cron", "lookback", "ready", "after", "retry", "deadline", "notify");
        return new Schedule(
                cron(entry.get("cron")),
                entry.find("lookback").map(Entry::positiveDuration).orElse(null),
                entry.find("ready").map(TableReader::address).orElse(null),
                entry.items("after").stream().map(Entry::name).toList(),
                entry.find("retry").map(retry -> retry.integer(0)).orElse(0),
                entry.find("deadline").map(Entry::positiveDuration).orElse(null),
                entry.find("notify").map(LifecycleReader::webhook).orElse(null));
    }

    private static String cron(Entry entry) {
        try {
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX)).parse(entry.text());
            return entry.text();
        } catch (IllegalArgumentException e) {
            throw entry.error("Five cron fields such as \"0 2 * * *\" are expected: " + e.getMessage());
        }
    }

    /** The URL is left out of the message, since that of a webhook is often its secret. */
    private static String webhook(Entry entry) {
        if (!entry.text().matches("(https?://|\\$\\{)\\S+")) {
            throw entry.error("A URL that starts with http:// or https:// is expected");
        }
        return entry.text();
    }
}
