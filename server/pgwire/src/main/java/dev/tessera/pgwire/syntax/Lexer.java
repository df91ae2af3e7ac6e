package dev.tessera.pgwire.syntax;

import dev.tessera.pgwire.wire.PostgresException;
import dev.tessera.pgwire.wire.SqlState;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** A cursor over the tokens of SQL text. Every statement passes through it, so moving it allocates nothing. */
public final class Lexer {
    private static final List<String> LONG_SYMBOLS = List.of(
            "!~~*", "!~~", "!~*", "~~*", "->>", "::", "<>", "!=", "<=", ">=", "||", "!~", "~~", "~*", "->", "@>", "<@",
            "&&");
    private static final String LONG_SYMBOL_STARTS = "!~-:<>|@&";
    private static final int SHOWN_CHARACTERS = 40;
    private static final int MAX_PARAMETERS = 65_535;

    private final String sql;
    private Kind kind = Kind.END;
    private int start;
    private int end;

    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        PARAMETER,
        SYMBOL,
        END
    }

    public Lexer(String sql) {
        this.sql = sql;
        advance();
    }

    public Kind kind() {
        return kind;
    }

    /** Where the token starts. */
    public int position() {
        return start;
    }

    public void seek(int position) {
        end = position;
        advance();
    }

    /** Whether the token is this keyword, in any letter case, or this symbol. */
    public boolean is(String token) {
        return end - start == token.length() && sql.regionMatches(true, start, token, 0, token.length());
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Moves past the tokens if they all come next. */
    public boolean accept(String... tokens) {
        int mark = start;
        for (String token : tokens) {
            if (!is(token)) {
                if (start != mark) {
                    seek(mark);
                }
                return false;
            }
            advance();
        }
        return true;
    }

    public void expect(String... tokens) {
        if (!accept(tokens)) {
            throw unexpected();
        }
    }

    public void expectEnd() {
        if (kind != Kind.END) {
            throw unexpected();
        }
    }

    /** The token's meaning: a word in lower case, a name or string without its quotes. */
    public String value() {
        return switch (kind) {
            case WORD -> sql.substring(start, end).toLowerCase(Locale.ROOT);
            case QUOTED_NAME, STRING -> unquoted();
            case NUMBER, PARAMETER, SYMBOL, END -> sql.substring(start, end);
        };
    }

    /** Moves past the token, and gives its value. */
    public String take() {
        if (kind == Kind.END) {
            throw unexpected();
        }
        String value = value();
        advance();
        return value;
    }

    public String takeName() {
        if (!isName()) {
            throw unexpected();
        }
        return take();
    }

    /** The number of a {@code $n} token. */
    public int parameterNumber() {
        int number = end - start > 6 ? 0 : Integer.parseInt(sql, start + 1, end, 10);
        if (number < 1 || number > MAX_PARAMETERS) {
            throw unexpected();
        }
        return number;
    }

    /** The text from this token on. */
    public String rest() {
        return sql.substring(start);
    }

    public PostgresException unexpected() {
        return SqlState.SYNTAX_ERROR.error(
                kind == Kind.END
                        ? "Syntax error: the text ends too soon"
                        : "Syntax error near " + StringUtils.abbreviate(sql.substring(start, end), SHOWN_CHARACTERS));
    }

    public void advance() {
        skipBlanks();
        start = end;
        char first = charAt(end);
        if (end == sql.length()) {
            kind = Kind.END;
        } else if (first == '\'' || first == '"' || first == '`') {
            kind = first == '\'' ? Kind.STRING : Kind.QUOTED_NAME;
            skipQuoted(false);
        } else if ((first == 'e' || first == 'E') && charAt(end + 1) == '\'') {
            kind = Kind.STRING;
            end++;
            skipQuoted(true);
        } else if (isDigit(first) || (first == '$' && isDigit(charAt(end + 1)))) {
            kind = first == '$' ? Kind.PARAMETER : Kind.NUMBER;
            do {
                end++;
            } while (isDigit(charAt(end)) || (kind == Kind.NUMBER && charAt(end) == '.'));
        } else if (isWordPart(first)) {
            kind = Kind.WORD;
            while (isWordPart(charAt(end))) {
                end++;
            }
        } else {
            kind = Kind.SYMBOL;
            end += symbolLength(first);
        }
    }

    private int symbolLength(char first) {
        if (LONG_SYMBOL_STARTS.indexOf(first) >= 0) {
            for (String symbol : LONG_SYMBOLS) {
                if (sql.startsWith(symbol, start)) {
                    return symbol.length();
                }
            }
        }
        return 1;
    }

    private void skipBlanks() {
        while (end < sql.length()) {
            char next = sql.charAt(end);
            if (Character.isWhitespace(next)) {
                end++;
            } else if (next == '-' && charAt(end + 1) == '-') {
                skipPast("\n");
            } else if (next == '/' && charAt(end + 1) == '*') {
                skipPast("*/");
            } else {
                return;
            }
        }
    }

    private void skipPast(String closer) {
        int found = sql.indexOf(closer, end + 2);
        end = found < 0 ? sql.length() : found + closer.length();
    }

    private void skipQuoted(boolean backslashEscapes) {
        char quote = sql.charAt(end++);
        while (end < sql.length()) {
            char next = sql.charAt(end++);
            if (next == quote && charAt(end) != quote) {
                return;
            }
            end += next == quote || (backslashEscapes && next == '\\') ? 1 : 0;
        }
        throw SqlState.SYNTAX_ERROR.error("Syntax error: a " + quote + " is not closed");
    }

    private String unquoted() {
        boolean escapes = Character.isLetter(sql.charAt(start));
        char quote = sql.charAt(end - 1);
        StringBuilder text = new StringBuilder();
        int at = start + (escapes ? 2 : 1);
        while (at < end - 1) {
            char next = sql.charAt(at++);
            if (escapes && next == '\\') {
                char escaped = sql.charAt(at++);
                int control = "bfnrt".indexOf(escaped);
                text.append(control < 0 ? escaped : "\b\f\n\r\t".charAt(control));
            } else {
                text.append(next);
                at += next == quote ? 1 : 0;
            }
        }
        return text.toString();
    }

    private char charAt(int index) {
        return index < sql.length() ? sql.charAt(index) : '\0';
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private static boolean isWordPart(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '$';
    }
}
