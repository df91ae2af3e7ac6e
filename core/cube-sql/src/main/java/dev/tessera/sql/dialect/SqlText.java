package dev.tessera.sql.dialect;

import static dev.tessera.sql.dialect.Tokens.quoted;

import com.google.common.base.CharMatcher;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Identifiers;
import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Prepares a statement for Calcite's parser. It refuses what is too large to parse, and respells what PostgreSQL, Hive
 * and JDBC clients write but the grammar lacks. Lines keep their numbers.
 */
final class SqlText {
    private static final int MAX_NESTING = 100;

    /** The parser's time grows with the square of the operators between two brackets or commas. */
    private static final int MAX_OPERATORS = 10_000;

    private static final Set<String> OPERATORS =
            Set.of("+ - * / % | & ^ ~ = == < > :: AND OR NOT IS LIKE ILIKE RLIKE IN UNION EXCEPT INTERSECT".split(" "));

    private static final int LONGEST_TYPE = 12;
    private static final Pattern TYPE = Pattern.compile("(?:PG_CATALOG \\. )?\"?(\\w+)\"? (?:PRECISION |VARYING )?"
            + "(\\( \\d+ (?:, \\d+ )?\\) )?(?:WITH(?:OUT)? TIME ZONE )?(\\[ \\] )?");
    private static final Pattern DRESSED_COUNT =
            Pattern.compile("\\( '?(\\d+|\\$\\d+)'? (?::: INT\\w* )?\\) |'?(\\d+|\\$\\d+)'? :: INT\\w* ");
    private static final Pattern NUMBERED_PARAMETER = Pattern.compile("\\$[1-9]\\d{0,4}");
    private static final Pattern INTERVAL_UNIT = Pattern.compile("(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?");

    /** Functions for which the grammar has a syntax of its own that is narrower than what users write. */
    private static final Set<String> PLAIN_FUNCTIONS = Set.of(
            "CONVERT",
            "DATE",
            "DATE_DIFF",
            "DATE_PART",
            "DATE_TRUNC",
            "DATEADD",
            "DATEDIFF",
            "DATEPART",
            "TIMESTAMPADD",
            "TIMESTAMPDIFF",
            "TRANSLATE",
            "CURRENT_DATE",
            "CURRENT_TIMESTAMP",
            "CONTAINS");

    /** Words that the grammar reserves for what this dialect lacks, and that people name columns by. */
    private static final Set<String> NEEDLESS_KEYWORDS =
            Set.of(("DATE TIME TIMESTAMP DATETIME DATEPART DATE_PART DATEDIFF UUID CALL CURSOR DEFINE GRANT"
                            + " MEASURE MERGE NEW ORDINAL PATTERN SKIP SNAPSHOT STREAM UNSIGNED VARIANT VOLATILE MONDAY TUESDAY"
                            + " WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY")
                    .split(" "));

    private final Tokens tokens;
    private final List<Integer> parameterIndexes = new ArrayList<>();
    private boolean numbered;

    SqlText(String sql) {
        SqlDialect.checkLength(sql);
        this.tokens = new Tokens(sql);
        if (tokens.size() == 0) {
            throw Exprs.invalid("The statement is empty");
        }
        checkNesting();
        Clauses.respell(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            tokens.set(at, respelled(at));
        }
    }

    static TesseraException tooDeep() {
        return new TesseraException(ErrorCode.LIMIT_EXCEEDED, "The SQL is nested too deeply");
    }

    String text() {
        return tokens.text();
    }

    /** Whether the statement has parameters written as {@code $1}. */
    boolean numbered() {
        return numbered;
    }

    /** The index of the parameter that the parser counts as this one. */
    int parameterIndex(int ordinal) {
        return parameterIndexes.get(ordinal);
    }

    private void checkNesting() {
        int depth = 0;
        int[] operators = new int[MAX_NESTING + 1];
        for (int at = 0; at < tokens.size(); at++) {
            switch (word(at)) {
                case "(", "[", "{", "CASE" -> {
                    if (++depth > MAX_NESTING) {
                        throw tooDeep();
                    }
                    operators[depth] = 0;
                }
                case ")", "]", "}", "END" -> depth = Math.max(0, depth - 1);
                case ",", "WHEN" -> operators[depth] = 0;
                default -> {
                    if (OPERATORS.contains(word(at)) && ++operators[depth] > MAX_OPERATORS) {
                        throw new TesseraException(
                                ErrorCode.LIMIT_EXCEEDED,
                                "An expression has more than " + MAX_OPERATORS
                                        + " operators in a row. Use IN for a long list.");
                    }
                }
            }
        }
    }

    private String respelled(int at) {
        String token = tokens.get(at);
        String word = word(at);
        String next = word(at + 1);
        if (token.length() > 1 && token.startsWith("`") && token.endsWith("`")) {
            return quoted(token.substring(1, token.length() - 1).replace("``", "`"));
        }
        if (token.equals("?") || NUMBERED_PARAMETER.matcher(token).matches()) {
            numbered |= token.length() > 1;
            parameterIndexes.add(
                    token.length() > 1 ? Integer.parseInt(token.substring(1)) - 1 : parameterIndexes.size());
            return "?";
        }
        if (token.startsWith("'")) {
            return string(at);
        }
        if ((next.equals("(") && PLAIN_FUNCTIONS.contains(word)) || (next.equals(".") && word.equals("DEFAULT"))) {
            return quoted(token);
        }
        return switch (word) {
            case "==" -> "=";
            case "{" -> escape(at);
            case "}" -> ")";
            case "::" -> cast(at);
            case "[" -> next.equals("]") && !word(at - 1).equals("ARRAY") ? arrayType(at) : token;
            case "~~", "~~*", "!~~", "!~~*" ->
                (word.startsWith("!") ? " NOT" : "") + (word.endsWith("*") ? " ILIKE " : " LIKE ");
            case "ANY", "SOME", "ALL" ->
                next.equals("(") && word(at - 1).strip().matches("(NOT )?I?LIKE") ? quoted(token) : nameOr(at);
            case "ROWS", "RANGE" -> startsFrame(at) || isCount(at - 1) ? token : quoted(token);
            case "LIMIT", "OFFSET" -> withPlainCount(at);
            case "TIMESTAMPTZ" -> next.startsWith("'") ? "TIMESTAMP" : token;
            // All text is Unicode, so a string's prefix has nothing to say.
            case "N", "_UTF8", "_UTF16" -> next.startsWith("'") && tokens.touchesPrevious(at + 1) ? "" : token;
            case "EXPLAIN" -> at == 0 ? explain() : token;
            default -> nameOr(at);
        };
    }

    private String nameOr(int at) {
        return isName(at) ? quoted(tokens.get(at)) : tokens.get(at);
    }

    private String explain() {
        if (Set.of("ANALYZE", "VERBOSE").contains(word(1))
                || tokens.are(1, "(", "ANALYZE")
                || tokens.are(1, "(", "FORMAT")) {
            throw Exprs.invalid("EXPLAIN takes no options. Write EXPLAIN and the query.");
        }
        return word(1).equals("PLAN") ? "EXPLAIN" : "EXPLAIN PLAN FOR";
    }

    private String arrayType(int at) {
        tokens.blank(at + 1, 1);
        return " ARRAY ";
    }

    /** Whether a keyword stands as a name here. The type in a cast may, unless more of it follows. */
    private boolean isName(int at) {
        String next = word(at + 1);
        boolean alias = word(at - 1).equals("AS") && (next.equals(",") || next.equals("FROM"));
        if (alias && Identifiers.isReserved(word(at))) {
            return true;
        }
        if (word(at - 1).equals(".") && !isCount(at - 2)) {
            return Identifiers.isReserved(word(at));
        }
        return NEEDLESS_KEYWORDS.contains(word(at))
                && !next.startsWith("'")
                && !Set.of("(", "WITH", "WITHOUT", "ZONE").contains(next);
    }

    private boolean startsFrame(int at) {
        return isCount(at + 1)
                || Set.of("BETWEEN", "UNBOUNDED", "CURRENT", "INTERVAL", "ONLY").contains(word(at + 1));
    }

    private boolean isCount(int at) {
        return word(at).matches("[?$]?\\d+|\\?");
    }

    /** The grammar would read {@code a + b::int} as a cast of the sum. A subscript binds as tightly as a cast should. */
    private String cast(int at) {
        Matcher type = TYPE.matcher(ahead(at));
        if (!type.lookingAt()) {
            throw new TesseraException(SpecificCode.SYNTAX_ERROR, "Syntax error: a type must follow ::");
        }
        blank(at, type);
        String suffixes = Objects.toString(type.group(2), "") + Objects.toString(type.group(3), "");
        return "['" + WrittenCast.MARK + type.group(1) + suffixes.replace(" ", "") + "']";
    }

    /** Drivers that put parameters into the text write a count as {@code ('5'::int4)}; the grammar wants {@code 5}. */
    private String withPlainCount(int at) {
        if (tokens.are(at, "LIMIT", "NULL")) {
            tokens.set(at + 1, "ALL");
        }
        Matcher count = DRESSED_COUNT.matcher(ahead(at));
        if (count.lookingAt()) {
            blank(at, count);
            tokens.set(at + 1, count.group(1) == null ? count.group(2) : count.group(1));
        }
        return tokens.get(at);
    }

    /** The next tokens, each followed by a space. */
    private String ahead(int at) {
        return IntStream.rangeClosed(at + 1, at + LONGEST_TYPE)
                .mapToObj(next -> word(next) + " ")
                .collect(Collectors.joining());
    }

    /** Empties the next tokens, as far as they matched. */
    private void blank(int at, Matcher matched) {
        tokens.blank(at + 1, CharMatcher.is(' ').countIn(matched.group()));
    }

    /** PostgreSQL's intervals have their units in the string. They get one that {@link Intervals} then ignores. */
    private String string(int at) {
        if (word(at + 1).equals("::") && word(at + 2).equals("INTERVAL")) {
            tokens.blank(at + 1, 2);
            return "INTERVAL " + tokens.get(at) + " SECOND ";
        }
        boolean lacksUnit = word(at - 1).equals("INTERVAL")
                && !INTERVAL_UNIT.matcher(word(at + 1)).matches();
        return lacksUnit ? tokens.get(at) + " SECOND " : tokens.get(at);
    }

    /** JDBC's {@code {fn ...}}, {@code {d '...'}} and {@code {ts '...'}} become brackets. */
    private String escape(int at) {
        String keyword = Map.of("FN", "", "D", "DATE", "TS", "TIMESTAMP").get(word(at + 1));
        if (keyword == null) {
            return "{";
        }
        tokens.set(at + 1, keyword);
        if (word(at + 2).equals("LOG")) {
            tokens.set(at + 2, "LN");
        }
        return "(";
    }

    private String word(int at) {
        return tokens.word(at);
    }
}
