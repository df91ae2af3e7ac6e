package dev.tessera.ingest.hive;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the Joda-Time patterns of the property {@code timestamp.formats} into the formats that columns take. */
final class TimestampFormats {
    /** What is read without a format, faster and with any offset or fraction. */
    private static final Pattern USUAL =
            Pattern.compile("(?i:iso8601)|[yY]{4}-MM-dd(('T'| )HH:mm(:ss(\\.S+)?)?( ?(Z{1,2}|X+|'Z'))?)?");

    private static final Pattern QUOTE_OR_FIELD = Pattern.compile("'[^']*'|([A-Za-z])\\1*");

    private TimestampFormats() {}

    static List<String> of(String property) {
        return Splitter.onPattern("(?<!\\\\),")
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(property)
                .filter(USUAL.asMatchPredicate().negate())
                .map(pattern -> format(pattern.replace("\\,", ",")))
                .toList();
    }

    private static String format(String pattern) {
        if (pattern.equalsIgnoreCase("millis")) {
            return "epoch_millis";
        } else if (pattern.equalsIgnoreCase("rfc1123")) {
            return "EEE, d MMM yyyy HH:mm:ss zzz";
        }
        return QUOTE_OR_FIELD.matcher(pattern).replaceAll(field -> {
            boolean apart = !isNumber(pattern, field.start() - 1) && !isNumber(pattern, field.end());
            return Matcher.quoteReplacement(field(field.group(), apart));
        });
    }

    /** Joda takes fewer digits than a field has letters, and its Y is the plain year where Java's is that of the week. */
    private static String field(String letters, boolean apart) {
        return switch (letters) {
            case "dd", "MM", "HH", "hh" -> apart ? letters.substring(1) : letters;
            case "Z", "ZZ" -> "[XXX][XX]";
            case "ZZZ" -> "VV";
            case "SSS" -> apart ? "[SSS][SS][S]" : letters;
            default -> letters.startsWith("Y") ? letters.replace('Y', 'y') : letters;
        };
    }

    private static boolean isNumber(String pattern, int at) {
        return at >= 0 && at < pattern.length() && "yYMdHhmsS".indexOf(pattern.charAt(at)) >= 0;
    }
}
