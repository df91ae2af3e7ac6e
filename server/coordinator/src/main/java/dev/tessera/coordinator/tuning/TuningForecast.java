package dev.tessera.coordinator.tuning;

import dev.tessera.coordinator.usage.CubeUsage;
import dev.tessera.core.cubing.CuboidForecast;
import dev.tessera.core.model.Layout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The forecasts for some of a cube's files, added up as if they were all of them. Cuboids go by {@link Advisor#key}. */
final class TuningForecast {
    private final Map<List<String>, Totals> added = new HashMap<>();
    private final Map<List<String>, Totals> dropped = new HashMap<>();
    private double rowsNow;
    private double rowsAfter;
    private double moreBytes;

    private static final class Totals {
        double rows;
        double bytes;
        double share;
        double rowsSaved;
    }

    /** The file stands for {@code scale} times its own size. */
    void add(CuboidForecast forecast, double scale) {
        forecast.added().forEach(size -> moreBytes += count(added, size, scale));
        forecast.dropped().forEach(size -> moreBytes -= count(dropped, size, scale));
        Map<List<String>, Double> shares = new HashMap<>();
        for (CuboidForecast.Answer answer : forecast.answers()) {
            double weight = answer.share() * scale;
            rowsNow += weight * answer.rowsNow();
            rowsAfter += weight * answer.rowsAfter();
            List<String> key = Advisor.key(answer.cuboid());
            Totals server = added.get(key);
            if (server != null) {
                server.share = Math.max(server.share, shares.merge(key, answer.share(), Double::sum));
                server.rowsSaved += weight * Math.max(0, answer.rowsNow() - answer.rowsAfter());
            }
        }
    }

    Advice.Change rowsPerQuery() {
        return new Advice.Change(Math.round(rowsNow), Math.round(rowsAfter));
    }

    Advice.Change bytes(long now) {
        return new Advice.Change(now, Math.max(0, now + Math.round(moreBytes)));
    }

    List<Advice.Addition> additions(Layout layout) {
        List<Advice.Addition> additions = new ArrayList<>();
        added.forEach((key, totals) -> additions.add(new Advice.Addition(
                layout.names(key),
                Math.round(totals.rows),
                Math.round(totals.bytes),
                Math.round(totals.share * 1000) / 1000.0,
                Math.round(totals.rowsSaved))));
        additions.sort(
                Comparator.comparingLong(Advice.Addition::rowsSavedPerQuery).reversed());
        return additions;
    }

    List<Advice.Removal> removals(Layout layout, CubeUsage usage) {
        Map<List<String>, Double> uses =
                usage.cuboids().stream().collect(Collectors.toMap(CubeUsage.Tally::key, CubeUsage.Tally::queries));
        List<Advice.Removal> removals = new ArrayList<>();
        dropped.forEach((key, totals) -> removals.add(new Advice.Removal(
                layout.names(key),
                Math.round(totals.rows),
                Math.round(totals.bytes),
                Math.round(uses.getOrDefault(key, 0.0)))));
        removals.sort(Comparator.comparingLong(Advice.Removal::bytes).reversed());
        return removals;
    }

    private static double count(Map<List<String>, Totals> cuboids, CuboidForecast.Size size, double scale) {
        Totals totals = cuboids.computeIfAbsent(Advisor.key(size.dimensions()), key -> new Totals());
        totals.rows += size.rows() * scale;
        totals.bytes += size.bytes() * scale;
        return size.bytes() * scale;
    }
}
