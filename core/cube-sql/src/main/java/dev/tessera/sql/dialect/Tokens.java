package dev.tessera.sql.dialect;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The tokens of a statement, which can be replaced one by one while the text between them stays. */
final class Tokens {
    private static final Pattern TOKEN = Pattern.compile(
            "\\G(?:(\\s++|--[^\\n]*+|/\\*.*?(?:\\*/|\\z))|[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'(?:[^']++|'')*+'?"
                    + "|\"(?:[^\"]++|\"\")*+\"?|`(?:[^`]++|``)*+`?|[\\p{L}\\p{N}_$]++|::|==|!?~~\\*?|.)",
            Pattern.DOTALL);

    private final List<String> tokens = new ArrayList<>();

    /** The white space and comments before each token. */
    private final List<String> gaps = new ArrayList<>();

    /** Leaves out the semicolons at the end. */
    Tokens(String sql) {
        int end = 0;
        for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
            if (token.group(1) == null) {
                gaps.add(sql.substring(end, token.start()));
                tokens.add(token.group());
                end = token.end();
            }
        }
        while (word(size() - 1).equals(";")) {
            tokens.remove(size() - 1);
        }
    }

    static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    int size() {
        return tokens.size();
    }

    String get(int at) {
        return tokens.get(at);
    }

    /** The token in upper case; empty beyond either end. */
    String word(int at) {
        return at < 0 || at >= size() ? "" : tokens.get(at).toUpperCase(Locale.ROOT);
    }

    /** Whether these words, in upper case, come from here on. */
    boolean are(int at, String... words) {
        return IntStream.range(0, words.length).allMatch(next -> word(at + next).equals(words[next]));
    }

    boolean touchesPrevious(int at) {
        return gaps.get(at).isEmpty();
    }

    void set(int at, String token) {
        tokens.set(at, token);
    }

    void blank(int from, int count) {
        Collections.fill(tokens.subList(from, from + count), "");
    }

    /** Adds text that is no token itself. */
    void insertBefore(int at, String text) {
        gaps.set(at, gaps.get(at) + text);
    }

    String text() {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < size(); at++) {
            text.append(gaps.get(at)).append(tokens.get(at));
        }
        return text.toString();
    }
}
