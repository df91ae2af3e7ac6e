package dev.tessera.core.yaml;

import java.util.regex.Pattern;

/** When a string gets quotes in YAML. Either way it reads back as it was. */
public enum Quoting {
    /** Unless it is a word, a path or a call such as {@code SUM(price)}, so that it stays safe wherever it is pasted. */
    CAUTIOUS,
    /** Only where YAML needs them: {@code a: k1:9092}, but {@code {a: 'k1:9092'}}. */
    MINIMAL;

    /** What YAML takes for a line end or refuses, and what could steer a terminal. */
    static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Cn}\\p{Zl}\\p{Zp}]");

    private static final Pattern SIMPLE =
            Pattern.compile("(?!(?i:null|true|false|yes|no|on|off|y|n)$)[\\p{L}_/][\\p{L}\\p{N}_./-]*(\\([\\w ]+\\))?");
    private static final Pattern OTHER_TYPE = Pattern.compile(
            "(?i)|~|<<|null|true|false|yes|no|on|off|[-+]?[\\d_]*\\.?\\d[\\d_]*(e[-+]?\\d+)?|\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern SYNTAX =
            Pattern.compile("^([ #,\\[\\]{}&*!|>'\"%@`]|[-?]( |$)|---|\\.\\.\\.)|:( |$)| #| $");
    private static final Pattern SYNTAX_IN_BRACKETS = Pattern.compile("[,:?\\[\\]{}]");

    /** As a key, or as all of a line's value. */
    String alone(String value) {
        if (UNPRINTABLE.matcher(value).find()) {
            return doubleQuoted(value);
        } else if (this == MINIMAL) {
            return OTHER_TYPE.matcher(value).matches() || SYNTAX.matcher(value).find() ? singleQuoted(value) : value;
        } else if (SIMPLE.matcher(value).matches()) {
            return value;
        }
        return value.matches("[^']*[\"\\\\][^']*") ? singleQuoted(value) : doubleQuoted(value);
    }

    String inBrackets(String value) {
        String alone = alone(value);
        return alone.equals(value) && SYNTAX_IN_BRACKETS.matcher(value).find() ? singleQuoted(value) : alone;
    }

    private static String singleQuoted(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    private static String doubleQuoted(String value) {
        String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"");
        return '"'
                + UNPRINTABLE
                        .matcher(escaped)
                        .replaceAll(found -> "\\\\" + escape(found.group().codePointAt(0)))
                + '"';
    }

    private static String escape(int character) {
        int named = "\b\t\n\f\r".indexOf(character);
        return named >= 0
                ? "btnfr".substring(named, named + 1)
                : String.format(character < ' ' ? "u%04X" : "U%08x", character);
    }
}
