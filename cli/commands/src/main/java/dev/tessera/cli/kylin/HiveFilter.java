package dev.tessera.cli.kylin;

import dev.tessera.core.model.Identifiers;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Respells a model's filter, which Kylin handed to Hive, where the same text would mean something else here. */
final class HiveFilter {
    private static final String NAME = "(?:`[^`]++`|[\\p{L}_][\\p{L}\\p{N}_]*+)";
    private static final Pattern TOKEN = Pattern.compile(
            "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|\\d\\w*+|==|/|" + NAME + "(?:\\." + NAME
                    + ")*+(\\s*+\\()?",
            Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);
    private static final Set<String> BEFORE_BRACKETS = Set.of("and", "or", "not", "in", "between");

    private final KylinModel star;
    private boolean mayDiffer;

    private HiveFilter(KylinModel star) {
        this.star = star;
    }

    static String translate(String filter, KylinModel star, List<String> notes) {
        HiveFilter translator = new HiveFilter(star);
        String where = TOKEN.matcher(filter).replaceAll(token -> Matcher.quoteReplacement(translator.respell(token)));
        if (translator.mayDiffer) {
            notes.add("The filter has functions or a division. Check where against 'Where Hive differs' in"
                    + " docs/functions.md.");
        }
        return where;
    }

    private String respell(MatchResult token) {
        String text = token.group();
        if (text.startsWith("'") || text.startsWith("\"")) {
            String value = ESCAPE.matcher(text.substring(1, text.length() - 1))
                    .replaceAll(escape -> Matcher.quoteReplacement(unescaped(escape)));
            return "'" + value.replace("'", "''") + "'";
        }
        if (token.group(1) != null) {
            mayDiffer |= !BEFORE_BRACKETS.contains(
                    KylinMetadata.lower(text.replace("(", "").strip()));
            return text;
        }
        if (text.equals("/")) {
            mayDiffer = true;
            return "* 1.0 /"; // Hive's division never truncates.
        }
        // A word that SQL reserves is a column only if it says so.
        return text.equals("==") || Identifiers.isReserved(text)
                ? text.replace("==", "=")
                : star.find(text.replace("`", "")).map(star::sql).orElse(text);
    }

    private static String unescaped(MatchResult escape) {
        return switch (escape.group(1)) {
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "%", "_" -> escape.group();
            default -> escape.group(1);
        };
    }
}
