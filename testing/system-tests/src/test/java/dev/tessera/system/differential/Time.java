package dev.tessera.system.differential;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/**
 * A model's time column, {@code ts}, and the periods that its data covers: they cross a new year.
 *
 * @param zone has one offset all through them
 */
record Time(boolean isDate, String zone, String grain, String segment, int periods) {
    private static final List<String> UNITS = List.of("minute", "hour", "day", "week", "month", "quarter", "year");
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    static Time random(Dice dice) {
        boolean isDate = dice.percent(20);
        String grain = isDate ? "day" : dice.pick("minute", "hour", "hour", "day");
        String segment = dice.pick("day", "day", "month", grain.equals("day") ? "day" : "hour");
        return new Time(
                isDate,
                dice.pick("UTC", "Asia/Shanghai", "Asia/Kolkata", "America/Phoenix"),
                grain,
                segment,
                dice.between(4, 6));
    }

    Column column() {
        return Column.of("ts", isDate ? "date" : "timestamp");
    }

    /** The start of a period, from 0. */
    LocalDateTime start(int period) {
        return LocalDateTime.of(2024, 1, 1, 0, 0).plus(period - 2, unit(segment));
    }

    int offsetSeconds() {
        return ZoneId.of(zone).getRules().getOffset(start(0)).getTotalSeconds();
    }

    /** The units that are no finer than the grain. */
    List<String> units() {
        return UNITS.subList(UNITS.indexOf(grain), UNITS.size());
    }

    /** A time in or near the data, at the start of a unit. */
    LocalDateTime instant(Dice dice, String unit) {
        LocalDateTime start = start(dice.between(0, periods));
        long seconds = Duration.between(start(0), start(1)).toSeconds();
        return dice.percent(30) && !unit.equals("second")
                ? start.truncatedTo(unit(unit))
                : start.plusSeconds(dice.between((int) -seconds, (int) seconds / 4))
                        .truncatedTo(unit(unit));
    }

    static String text(LocalDateTime time) {
        return SECONDS.format(time);
    }

    static String literal(LocalDateTime time) {
        return "TIMESTAMP '" + text(time) + "'";
    }

    private static ChronoUnit unit(String name) {
        return ChronoUnit.valueOf(name.toUpperCase(Locale.ROOT) + "S");
    }
}
