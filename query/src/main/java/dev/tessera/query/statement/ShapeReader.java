package dev.tessera.query.statement;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.dialect.ArrayText;
import dev.tessera.sql.dialect.SqlDialect;
import dev.tessera.sql.expr.ExprSql;
import dev.tessera.sql.expr.Exprs;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link Shape} in one pass over the characters. It runs for every statement, so it parses nothing: a constant is
 * lifted if it follows a comparison, or is a member of an IN list, in a WHERE or HAVING clause; or if it is a LIMIT or OFFSET.
 * A parameter is typed as the constant was, so a wrong guess can fail to validate but cannot change the meaning.
 */
final class ShapeReader {
    private static final int MAX_NUMBER_LENGTH = 18;
    private static final int MAX_PARAMETER_DIGITS = 5;

    private final String sql;
    private final List<@Nullable Object> parameters;
    private final List<Expr.Literal> values = new ArrayList<>();
    private final int given;
    private final int maxLifted;
    private final StringBuilder text = new StringBuilder();
    private final Deque<Scope> outer = new ArrayDeque<>();
    private Scope scope = new Scope(false, false);
    private Before before = Before.OTHER;
    private int at;
    private int copied;
    private int marks;
    private int highestParameter;

    /** What the previous token leads one to expect. */
    private enum Before {
        OPERAND,
        IN,
        ARRAY,
        BRACKET,
        OTHER
    }

    /** The state within one pair of brackets. */
    private static final class Scope {
        boolean filter;
        boolean list;
        boolean between;

        Scope(boolean filter, boolean list) {
            this.filter = filter;
            this.list = list;
        }
    }

    ShapeReader(String sql, List<@Nullable Object> parameters, int maxLifted) {
        this.sql = sql;
        this.parameters = parameters;
        this.given = parameters.size();
        this.maxLifted = maxLifted;
        for (Object value : parameters) {
            values.add(value instanceof List ? Exprs.NULL : Shape.literal(value, values.size() + 1));
        }
    }

    Shape read() {
        for (skipBlanks(); at < sql.length(); skipBlanks()) {
            boolean liftable = before == Before.OPERAND && values.size() - given < maxLifted;
            before = token(liftable);
        }
        if (highestParameter != given) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "The statement takes " + highestParameter + " parameters, and " + given + " were given");
        }
        return new Shape(
                copied == 0 ? sql : text.append(sql, copied, sql.length()).toString(), values);
    }

    private Before token(boolean liftable) {
        int start = at;
        char first = sql.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            if (skipQuoted(false) && liftable && first == '\'') {
                replace(start, lift(string(start)));
            }
        } else if (isDigit(at) || (liftable && first == '-' && isDigit(at + 1))) {
            number(liftable);
        } else if (first == '?') {
            at++;
            parameter(start, ++marks);
        } else if (isWordPart(at)) {
            return word(liftable);
        } else {
            at++;
            return symbol(first);
        }
        return Before.OTHER;
    }

    private Before symbol(char symbol) {
        if (symbol == '(') {
            outer.push(scope);
            scope = new Scope(scope.filter, before == Before.IN);
            if (before == Before.ARRAY) {
                return before;
            }
        } else if (symbol == ')' && !outer.isEmpty()) {
            scope = outer.pop();
        }
        boolean operandNext =
                symbol == '=' || symbol == '<' || symbol == '>' || (scope.list && (symbol == '(' || symbol == ','));
        if (operandNext && scope.filter) {
            return Before.OPERAND;
        }
        return symbol == '(' ? Before.BRACKET : Before.OTHER;
    }

    private Before word(boolean liftable) {
        int start = at;
        skipWord();
        String word = sql.substring(start, at).toUpperCase(Locale.ROOT);
        switch (word) {
            // A WHERE that opens its brackets belongs to a FILTER, which may have to match a measure as written.
            case "WHERE", "HAVING" -> scope.filter = before != Before.BRACKET;
            case "SELECT", "VALUES", "GROUP", "ORDER", "WINDOW" -> {
                scope.filter = false;
                scope.list = false;
            }
            case "BETWEEN" -> {
                scope.between = true;
                return scope.filter ? Before.OPERAND : Before.OTHER;
            }
            case "AND" -> {
                boolean upperBound = scope.between && scope.filter;
                scope.between = false;
                return upperBound ? Before.OPERAND : Before.OTHER;
            }
            case "LIKE", "ILIKE" -> {
                return scope.filter ? Before.OPERAND : Before.OTHER;
            }
            case "LIMIT", "OFFSET" -> {
                return Before.OPERAND;
            }
            case "IN" -> {
                return Before.IN;
            }
            case "ANY", "SOME", "ALL" -> {
                return Before.ARRAY;
            }
            case "CAST" -> {
                return before == Before.ARRAY ? before : Before.OTHER;
            }
            case "DATE", "TIMESTAMP" -> typedString(start, word, liftable);
            case "E" -> {
                if (charAt(at) == '\'') {
                    skipQuoted(true);
                }
            }
            default -> {
                if (word.charAt(0) == '$' && word.matches("\\$\\d{1," + MAX_PARAMETER_DIGITS + "}")) {
                    parameter(start, Integer.parseInt(word.substring(1)));
                }
            }
        }
        return Before.OTHER;
    }

    private void parameter(int start, int number) {
        highestParameter = Math.max(highestParameter, number);
        Object value = number >= 1 && number <= given ? parameters.get(number - 1) : null;
        if (value != null && before == Before.ARRAY) {
            replace(start, array(value, number));
            SqlDialect.checkLength(text);
        } else if (value instanceof List) {
            throw Shape.invalid(number, "is an array, which can stand only in ANY(...) or ALL(...)");
        } else if (sql.charAt(start) == '?') {
            replace(start, " $" + number + " ");
        }
    }

    /** Drivers send an array of no declared type as text. */
    private String array(Object value, int number) {
        if (!((value instanceof String written ? ArrayText.elements(written) : value) instanceof List<?> elements)) {
            throw Shape.invalid(number, "must be an array");
        }
        boolean lifting = values.size() - given + elements.size() <= maxLifted;
        return elements.stream()
                .map(element -> Shape.literal(element, number))
                .map(element -> lifting ? lift(element) : ExprSql.render(element))
                .collect(Collectors.joining(",", " ARRAY[", "] "));
    }

    private void typedString(int start, String type, boolean liftable) {
        skipBlanks();
        int quote = at;
        if (liftable && charAt(at) == '\'' && skipQuoted(false)) {
            replace(start, " CAST(" + lift(string(quote)) + " AS " + type + ")");
        }
    }

    private void number(boolean liftable) {
        int start = at++;
        skipDigits();
        if (charAt(at) == '.' && isDigit(at + 1)) {
            at++;
            skipDigits();
        }
        boolean plain = !isWordPart(at) && charAt(at) != '.' && charAt(at) != ':' && at - start <= MAX_NUMBER_LENGTH;
        if (liftable && plain) {
            replace(start, lift(Exprs.number(new BigDecimal(sql.substring(start, at)))));
        }
        skipWord();
    }

    /** The string that was just skipped. */
    private Expr.Literal string(int quote) {
        return Exprs.literal(sql.substring(quote + 1, at - 1).replace("''", "'"));
    }

    private String lift(Expr.Literal value) {
        values.add(value);
        return " $" + values.size() + " ";
    }

    private void replace(int start, String replacement) {
        text.append(sql, copied, start).append(replacement);
        copied = at;
    }

    /** Whether the quotes were closed. */
    private boolean skipQuoted(boolean backslashEscapes) {
        char quote = sql.charAt(at++);
        while (at < sql.length()) {
            char next = sql.charAt(at++);
            if (next == quote && charAt(at) != quote) {
                return true;
            }
            at += next == quote || (backslashEscapes && next == '\\') ? 1 : 0;
        }
        return false;
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            if (Character.isWhitespace(sql.charAt(at))) {
                at++;
            } else if (sql.startsWith("--", at)) {
                skipPast("\n");
            } else if (sql.startsWith("/*", at)) {
                skipPast("*/");
            } else {
                return;
            }
        }
    }

    private void skipPast(String end) {
        int found = sql.indexOf(end, at + 2);
        at = found < 0 ? sql.length() : found + end.length();
    }

    private void skipDigits() {
        while (isDigit(at)) {
            at++;
        }
    }

    private void skipWord() {
        while (isWordPart(at)) {
            at++;
        }
    }

    private boolean isDigit(int index) {
        return charAt(index) >= '0' && charAt(index) <= '9';
    }

    private boolean isWordPart(int index) {
        char next = charAt(index);
        return Character.isLetterOrDigit(next) || next == '_' || next == '$';
    }

    private char charAt(int index) {
        return index < sql.length() ? sql.charAt(index) : '\0';
    }
}
