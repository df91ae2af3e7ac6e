package dev.tessera.system.differential;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL text for two engines at once: where they spell a thing differently, it holds both spellings. */
final class Sql {
    private static final Pattern INNERMOST_CHOICE = Pattern.compile("«([^«»¦]*)¦([^«»¦]*)»");

    private Sql() {}

    static String either(String tessera, String duckDb) {
        return "«" + tessera + "¦" + duckDb + "»";
    }

    static String forTessera(String text) {
        return resolve(text, "$1");
    }

    static String forDuckDb(String text) {
        return resolve(text, "$2");
    }

    /** Nothing, if there are no conditions. */
    static String clause(String keyword, List<String> conditions) {
        return conditions.isEmpty() ? "" : " " + keyword + " " + String.join(" AND ", conditions);
    }

    private static String resolve(String text, String group) {
        Matcher choice = INNERMOST_CHOICE.matcher(text);
        return choice.find() ? resolve(choice.replaceAll(group), group) : text;
    }
}
