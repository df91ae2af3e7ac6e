package dev.tessera.pgwire.syntax;

import java.util.HashSet;
import java.util.Set;

/** Text of statements with semicolons between them, read one at a time. Empty ones are left out. */
public final class Script {
    private final String sql;
    private final Lexer lexer;

    /**
     * One statement.
     *
     * @param parameters the highest {@code $n} in it
     * @param zoned the parameters that it casts to {@code timestamptz}
     * @param arrays those that stand in ANY or ALL
     */
    public record Part(String sql, int parameters, Set<Integer> zoned, Set<Integer> arrays) {}

    public Script(String sql) {
        this.sql = sql;
        this.lexer = new Lexer(sql);
    }

    public boolean hasNext() {
        while (lexer.is(";")) {
            lexer.advance();
        }
        return lexer.kind() != Lexer.Kind.END;
    }

    public Part next() {
        int start = lexer.position();
        int parameters = 0;
        Set<Integer> zoned = new HashSet<>();
        Set<Integer> arrays = new HashSet<>();
        boolean arrayNext = false;
        while (lexer.kind() != Lexer.Kind.END && !lexer.is(";")) {
            int number = lexer.kind() == Lexer.Kind.PARAMETER ? lexer.parameterNumber() : 0;
            parameters = Math.max(parameters, number);
            if (number > 0 && arrayNext) {
                arrays.add(number);
            }
            arrayNext = lexer.is("any")
                    || lexer.is("all")
                    || lexer.is("some")
                    || (arrayNext && (lexer.is("(") || lexer.is("cast")));
            lexer.advance();
            if (number > 0
                    && (lexer.accept("::") || lexer.accept("as"))
                    && (lexer.is("timestamptz") || lexer.accept("timestamp", "with"))) {
                zoned.add(number);
            }
        }
        return new Part(sql.substring(start, lexer.position()), parameters, zoned, arrays);
    }
}
