package dev.tessera.sql.dialect;

import dev.tessera.sql.expr.Exprs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.stream.IntStream;

/** Respells the clauses of PostgreSQL, Hive and DuckDB that the grammar lacks. */
final class Clauses {
    private static final Set<String> AFTER_LIST = Set.of(
            "",
            ")",
            "HAVING",
            "WINDOW",
            "QUALIFY",
            "ORDER",
            "LIMIT",
            "OFFSET",
            "FETCH",
            "UNION",
            "EXCEPT",
            "INTERSECT",
            "MINUS",
            "ASC",
            "DESC",
            "NULLS");

    private final Tokens tokens;
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level(false);

    /** The state within one pair of brackets. */
    private static final class Level {
        final boolean distinctOn;

        /** Where the items of the latest GROUP BY start, until Hive's words after them are dealt with. */
        int groupItems = -1;

        Level(boolean distinctOn) {
            this.distinctOn = distinctOn;
        }
    }

    private Clauses(Tokens tokens) {
        this.tokens = tokens;
    }

    static void respell(Tokens tokens) {
        Clauses clauses = new Clauses(tokens);
        IntStream.range(0, tokens.size()).forEach(clauses::respell);
    }

    private void respell(int at) {
        switch (tokens.word(at)) {
            case "(" -> open(at);
            case ")" -> close(at);
            case "BY" -> by(at);
            case "WITH" -> withRollup(at);
            case "GROUPING" -> groupingSets(at);
            case "MATERIALIZED" -> {
                if (tokens.are(at - 1, "AS", "MATERIALIZED", "(")) {
                    tokens.blank(at, 1);
                } else if (tokens.are(at - 2, "AS", "NOT", "MATERIALIZED", "(")) {
                    tokens.blank(at - 1, 2);
                }
            }
            // Text is always compared by code point.
            case "COLLATE" -> {
                if (!tokens.are(at + 1, "\"C\"") && !tokens.are(at + 1, "\"POSIX\"")) {
                    throw Exprs.invalid("Text is compared by code point, so the only collation is \"C\"");
                }
                tokens.blank(at, 2);
            }
            case "AT" -> {
                if (tokens.are(at + 1, "TIME", "ZONE")) {
                    throw Exprs.invalid("AT TIME ZONE is not supported: times are wall-clock time in the cube's zone."
                            + " Add an interval to shift them.");
                }
            }
            default -> {}
        }
    }

    private void open(int at) {
        outer.push(level);
        level = new Level(tokens.are(at - 3, "SELECT", "DISTINCT", "ON"));
        if (level.distinctOn) {
            tokens.blank(at - 2, 1);
            tokens.set(at - 1, Tokens.quoted(DistinctOn.MARK));
        }
    }

    private void close(int at) {
        if (level.distinctOn && at + 1 < tokens.size()) {
            tokens.insertBefore(at + 1, ",");
        }
        level = outer.isEmpty() ? level : outer.pop();
    }

    private void by(int at) {
        boolean groups = tokens.are(at - 1, "GROUP");
        level.groupItems = groups ? at + 1 : -1;
        if ((groups || tokens.are(at - 1, "ORDER"))
                && tokens.are(at + 1, "ALL")
                && AFTER_LIST.contains(tokens.word(at + 2))) {
            tokens.set(at + 1, Tokens.quoted(AllItems.MARK));
        }
    }

    /** Hive's {@code GROUP BY a, b WITH ROLLUP}. */
    private void withRollup(int at) {
        String kind = tokens.word(at + 1);
        if (level.groupItems >= 0 && (kind.equals("ROLLUP") || kind.equals("CUBE"))) {
            tokens.insertBefore(level.groupItems, " " + kind + "(");
            tokens.insertBefore(at, ")");
            tokens.blank(at, 2);
            level.groupItems = -1;
        }
    }

    /** Hive's {@code GROUP BY a, b GROUPING SETS (...)} lists the keys before the sets, which have them all again. */
    private void groupingSets(int at) {
        if (level.groupItems >= 0
                && tokens.are(at + 1, "SETS")
                && !Set.of("BY", ",", "DISTINCT", "ALL").contains(tokens.word(at - 1))) {
            tokens.blank(level.groupItems, at - level.groupItems);
            level.groupItems = -1;
        }
    }
}
