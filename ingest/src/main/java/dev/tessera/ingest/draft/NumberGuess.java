package dev.tessera.ingest.draft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.core.model.Table;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.WrittenNumbers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries a column's text as plain numbers, and as written with a decimal point and with a decimal comma. */
final class NumberGuess {
    private final Digits plain = new Digits();
    private final Written point = new Written(Table.Mapping.DECIMAL_POINT);
    private final Written comma = new Written(Table.Mapping.DECIMAL_COMMA);
    private final Set<Integer> currencies = new HashSet<>();
    private boolean marked;

    /** A way of reading that holds. The format is null for plain numbers. */
    record Reading(@Nullable String format, Digits digits) {}

    private static final class Written {
        final String format;
        final WrittenNumbers numbers;
        final Digits digits = new Digits();

        Written(String format) {
            this.format = format;
            this.numbers = WrittenNumbers.of(format);
        }

        void add(byte[] text, int from, int to) {
            if (!digits.fit.hopeless() && !reads(text, from, to)) {
                digits.fit.miss(text, from, to);
            }
        }

        private boolean reads(byte[] text, int from, int to) {
            try {
                byte[] written = numbers.plain(text, from, to);
                return digits.add(written, 0, written.length);
            } catch (BadValue otherFormat) {
                return false;
            }
        }
    }

    void add(byte[] text, int from, int to) {
        if (!plain.add(text, from, to)) {
            plain.fit.miss(text, from, to);
            new String(text, from, to - from, UTF_8)
                    .codePoints()
                    .filter(sign -> Character.getType(sign) == Character.CURRENCY_SYMBOL)
                    .forEach(currencies::add);
        }
        for (int at = from; !marked && at < to; at++) {
            marked = text[at] == '.' || text[at] == ',';
        }
        point.add(text, from, to);
        comma.add(text, from, to);
    }

    /** Amounts in several currencies do not add up. */
    boolean hopeless() {
        return currencies.size() > 1
                || (plain.fit.hopeless() && point.digits.fit.hopeless() && comma.digits.fit.hopeless());
    }

    /** The readings that hold and give different numbers: none, one, or with a point and then with a comma. */
    List<Reading> readings(double tolerance) {
        List<Reading> holding = new ArrayList<>();
        if (hopeless()) {
            return holding;
        } else if (plain.fit.holds(tolerance)) {
            holding.add(new Reading(null, plain));
        } else if (point.digits.fit.holds(tolerance)) {
            holding.add(new Reading(point.format, point.digits));
        }
        if (comma.digits.fit.holds(holding.isEmpty() ? tolerance : 0) && (marked || holding.isEmpty())) {
            holding.add(new Reading(comma.format, comma.digits));
        }
        return holding;
    }

    /** The one of {@link Table.Mapping#NUMBER_FORMATS} that the values prove, if they do. */
    Optional<String> provenFormat() {
        List<Reading> holding = readings(0);
        return marked && holding.size() == 1
                ? Optional.of(Objects.requireNonNullElse(holding.get(0).format(), point.format))
                : Optional.empty();
    }

    /** A value that spoils a column of otherwise sound numbers. */
    Optional<String> exception() {
        return Stream.of(plain.fit, point.digits.fit, comma.digits.fit)
                .max(Comparator.comparingLong(Fit::hits))
                .flatMap(Fit::exception);
    }
}
