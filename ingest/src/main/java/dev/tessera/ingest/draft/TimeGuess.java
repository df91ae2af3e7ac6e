package dev.tessera.ingest.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.Times;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries a column's text as times in the usual formats, with the converter that a build would use. */
final class TimeGuess {
    private static final int SHORTEST = "45352".length();
    private static final int LONGEST = 50;
    private static final int DATE_LENGTH = "2024-03-01".length();
    private static final Pattern NUMERIC_DATE = Pattern.compile("\\d+([-/.])\\d+\\1\\d");
    private static final Pattern HAS_DIGITS = Pattern.compile("\\d\\d");
    private static final TimeRange EPOCH_YEARS = years(1980, 2100);
    private static final TimeRange WRITTEN_YEARS = years(1000, 10_000);
    private static final TimeRange DIGIT_YEARS = years(1850, 2200);
    /** Java reads 95 as 2095, which is not what the file means. */
    private static final TimeRange SHORT_YEARS = years(2000, 2050);

    private static final TimeRange SPREADSHEET_YEARS = years(1980, 2060);

    private static final List<String> TIMES_OF_DAY = List.of("", "[ H:mm[:ss]]", "[ h:mm[:ss] a]", " H:mm:ss.SSS");
    private static final List<String> WITH_MONTH_NAMES =
            List.of("d MMM yyyy", "d-MMM-yyyy", "d-MMM-yy", "d MMMM yyyy", "MMM d, yyyy", "MMMM d, yyyy", "MMM d yyyy");
    private static final List<String> OF_PROGRAMS = List.of(
            "dd/MMM/yyyy:HH:mm:ss Z",
            "EEE, d MMM yyyy HH:mm:ss O",
            "EEE, d MMM yyyy HH:mm:ss Z",
            "EEE MMM dd HH:mm:ss Z yyyy",
            "EEEE, MMMM d, yyyy",
            "yyyy-MM-dd h:mm[:ss] a",
            "yyyyMMdd'T'HHmmss[X]",
            "yyyy'\u5e74'M'\u6708'd'\u65e5'");

    private final ZoneId zone;
    private final boolean numbersToo;
    private final @Nullable Order order;
    private final List<Reading> readings = new ArrayList<>();
    private boolean started;
    private int longest;

    /** Of day, month and year, in a date that could be read in several ways. */
    enum Order {
        DMY,
        MDY,
        YMD
    }

    /** One format, and what it made of the values. */
    static final class Reading {
        final @Nullable String format;
        final @Nullable Order order;
        final Fit fit = new Fit();
        final TimeSpread spread = new TimeSpread();
        private final Times times;
        private final TimeRange plausible;

        private Reading(@Nullable String format, @Nullable Order order, TimeRange plausible, ZoneId zone) {
            this.format = format;
            this.order = order;
            this.plausible = plausible;
            this.times = Times.of(format, zone);
        }

        /** Whether its fitting the values alone shows the writer's order, which dots do not: they are a convention. */
        boolean provesOrder() {
            return order != null
                    && order != Order.YMD
                    && !requireNonNull(format).startsWith("d.");
        }

        private void add(byte[] text, int from, int to) {
            OptionalLong micros = parse(text, from, to);
            if (micros.isPresent() && plausible.contains(micros.getAsLong())) {
                fit.hit();
                spread.add(micros.getAsLong());
            } else {
                fit.miss(text, from, to);
            }
        }

        private OptionalLong parse(byte[] text, int from, int to) {
            try {
                return to - from < SHORTEST || to - from > LONGEST
                        ? OptionalLong.empty()
                        : OptionalLong.of(times.parse(text, from, to));
            } catch (BadValue otherFormat) {
                return OptionalLong.empty();
            }
        }
    }

    /** With {@code numbersToo}, epoch times, a spreadsheet's days and {@code yyyyMMdd} are tried. An order rules out the others. */
    TimeGuess(ZoneId zone, boolean numbersToo, @Nullable Order order) {
        this.zone = zone;
        this.numbersToo = numbersToo;
        this.order = order;
        addReading(null, null, years(1, 10_000));
    }

    void add(byte[] text, int from, int to) {
        if (!started) {
            started = true;
            addFormats(new String(text, from, Math.min(to - from, LONGEST), UTF_8));
        }
        longest = Math.max(longest, to - from);
        for (int index = readings.size() - 1; index >= 0; index--) {
            Reading reading = readings.get(index);
            reading.add(text, from, to);
            if (reading.fit.hopeless()) {
                readings.remove(index);
            }
        }
    }

    boolean hopeless() {
        return readings.isEmpty();
    }

    /** The simplest reading that holds; or one for each order, if several hold and none is better. */
    List<Reading> best(double tolerance) {
        long most =
                readings.stream().mapToLong(reading -> reading.fit.hits()).max().orElse(0);
        Set<Optional<Order>> orders = new HashSet<>();
        return readings.stream()
                .filter(reading -> most > 0 && reading.fit.hits() == most && reading.fit.holds(tolerance))
                .filter(reading -> orders.add(Optional.ofNullable(reading.order)))
                .toList();
    }

    /** A value that spoils a column of otherwise sound times. */
    Optional<String> exception() {
        return readings.stream()
                .max(Comparator.comparingLong(reading -> reading.fit.hits()))
                .flatMap(reading -> reading.fit.exception());
    }

    DataType typeOf(Reading reading) {
        if (Table.Mapping.SPREADSHEET_DAYS.equals(reading.format)) {
            return reading.spread.hasTimesOfDay() ? DataType.TIMESTAMP : DataType.DATE;
        }
        boolean dates = reading.format == null ? longest <= DATE_LENGTH : !reading.format.matches(".*[Hh].*");
        return dates ? DataType.DATE : DataType.TIMESTAMP;
    }

    /** Formats are costly to make and to fail, so a column gets only those that its first value could have. */
    private void addFormats(String first) {
        if (first.matches("-?[\\d.]+(E\\d+)?") && numbersToo) {
            Stream.of("yyyyMMdd", "yyyyMMddHHmmss").forEach(format -> addReading(format, null, DIGIT_YEARS));
            Table.Mapping.EPOCH_FORMATS.forEach(format -> addReading(format, null, EPOCH_YEARS));
        }
        if (first.matches("\\d{5}([.,]\\d+)?") && numbersToo) {
            addReading(Table.Mapping.SPREADSHEET_DAYS, null, SPREADSHEET_YEARS);
        }
        Matcher numeric = NUMERIC_DATE.matcher(first);
        if (numeric.lookingAt()) {
            addNumericDates(numeric.group(1));
        }
        if (first.matches(".*\\p{L}.*") && HAS_DIGITS.matcher(first).find()) {
            WITH_MONTH_NAMES.forEach(date -> addDate(date, null));
            OF_PROGRAMS.forEach(format -> addReading(format, null, WRITTEN_YEARS));
        }
    }

    private void addNumericDates(String mark) {
        boolean dots = mark.equals(".");
        for (String year : List.of("yyyy", "yy")) {
            // That short years come first says nothing of a date that ends in a long one.
            boolean open = order == null || (order == Order.YMD && year.equals("yyyy"));
            if (open || order == Order.DMY) {
                addDate(String.join(mark, "d", "M", year), Order.DMY);
            }
            // With dots the month does not come first, unless the user says so.
            if ((open && !dots) || order == Order.MDY) {
                addDate(String.join(mark, "M", "d", year), Order.MDY);
            }
        }
        if (order == null || order == Order.YMD) {
            addDate(dots && order == null ? "yy.MM.dd" : String.join(mark, "yy", "M", "d"), Order.YMD);
        }
        if (dots) {
            addDate("yyyy.M.d", null);
        }
    }

    private void addDate(String date, @Nullable Order itsOrder) {
        TIMES_OF_DAY.forEach(
                time -> addReading(date + time, itsOrder, date.contains("yyyy") ? WRITTEN_YEARS : SHORT_YEARS));
    }

    private void addReading(@Nullable String format, @Nullable Order itsOrder, TimeRange plausible) {
        readings.add(new Reading(format, itsOrder, plausible, zone));
    }

    private static TimeRange years(int from, int to) {
        return new TimeRange(
                Values.micros(LocalDateTime.of(from, 1, 1, 0, 0)), Values.micros(LocalDateTime.of(to, 1, 1, 0, 0)));
    }
}
