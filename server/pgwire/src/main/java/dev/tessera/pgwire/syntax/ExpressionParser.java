package dev.tessera.pgwire.syntax;

import static dev.tessera.pgwire.syntax.Expression.call;

import com.google.common.primitives.Longs;
import dev.tessera.core.lexer.SqlLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** Parses the expressions of catalog queries, with PostgreSQL's precedence. */
public final class ExpressionParser {
    /** Starts the name of a call that casts: {@code ::text}, or {@code ::[]} for any array. */
    public static final String CAST = "::";

    /** The functions that are called without brackets. */
    public static final Set<String> BARE_FUNCTIONS =
            Set.of("user", "current_user", "session_user", "current_role", "current_schema", "current_catalog");

    private static final Set<String> AGGREGATES =
            Set.of("count", "min", "max", "sum", "bool_and", "bool_or", "array_agg", "string_agg");
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");

    /** From the loosest to the tightest. */
    private static final List<Set<String>> OPERATORS = List.of(
            Set.of("||", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "&", "|", "->", "->>", "@>", "<@", "&&"),
            Set.of("+", "-"),
            Set.of("*", "/", "%"));

    private final SqlLexer lexer;
    private final QueryParser queries;

    ExpressionParser(SqlLexer lexer, QueryParser queries) {
        this.lexer = lexer;
        this.queries = queries;
    }

    Expression expression() {
        return chain("or", () -> chain("and", this::negation));
    }

    private Expression chain(String connective, Supplier<Expression> operand) {
        Expression value = operand.get();
        while (lexer.accept(connective)) {
            value = call(connective, value, operand.get());
        }
        return value;
    }

    private Expression negation() {
        if (lexer.accept("not")) {
            return call("not", negation());
        }
        Expression value = comparison();
        while (lexer.accept("is")) {
            boolean negated = lexer.accept("not");
            value = lexer.accept("distinct", "from")
                    ? negatedIf(!negated, call("is", value, comparison()))
                    : negatedIf(negated, call("is", value, primary()));
        }
        return value;
    }

    private Expression comparison() {
        Expression value = membership();
        if (lexer.kind() == SqlLexer.Kind.SYMBOL && COMPARISONS.contains(lexer.value())) {
            return applied(lexer.take().replace("!=", "<>"), value, this::membership);
        }
        return value;
    }

    private Expression membership() {
        Expression value = operation(0);
        boolean negated = lexer.accept("not");
        if (lexer.accept("in", "(")) {
            return negatedIf(negated, new Expression.Quantified("=", false, value, queries.closed(elements(")"))));
        }
        if (lexer.accept("between")) {
            Expression lower = call(">=", value, operation(0));
            lexer.expect("and");
            return negatedIf(negated, call("and", lower, call("<=", value, operation(0))));
        }
        if (lexer.is("like") || lexer.is("ilike")) {
            Expression like = applied(lexer.take().equals("like") ? "~~" : "~~*", value, this::pattern);
            return negatedIf(negated, like);
        }
        if (negated) {
            throw lexer.unexpected();
        }
        return value;
    }

    private Expression pattern() {
        Expression pattern = operation(0);
        return lexer.accept("escape") ? call("like_escape", pattern, operation(0)) : pattern;
    }

    private Expression operation(int level) {
        if (level == OPERATORS.size()) {
            return lexer.accept("-") ? call("-", new Expression.Constant(0L), operation(level)) : suffixed();
        }
        Expression value = operation(level + 1);
        while (true) {
            String operator;
            if (level == 0 && lexer.accept("operator", "(", "pg_catalog", ".")) {
                operator = queries.closed(lexer.take());
            } else if (lexer.kind() == SqlLexer.Kind.SYMBOL
                    && OPERATORS.get(level).contains(lexer.value())) {
                operator = lexer.take();
            } else {
                return value;
            }
            value = applied(operator, value, () -> operation(level + 1));
        }
    }

    private Expression applied(String operator, Expression left, Supplier<Expression> right) {
        boolean all = lexer.accept("all", "(");
        if (all || lexer.accept("any", "(") || lexer.accept("some", "(")) {
            return new Expression.Quantified(
                    operator, all, left, queries.closed(queries.atQuery() ? elements(")") : expression()));
        }
        return call(operator, left, right.get());
    }

    private Expression suffixed() {
        Expression value = primary();
        while (true) {
            if (lexer.accept(CAST)) {
                value = cast(value);
            } else if (lexer.accept("[")) {
                value = call("[]", value, expression());
                lexer.expect("]");
            } else if (lexer.accept(".")) {
                value = call("." + lexer.take(), value);
            } else if (lexer.accept("collate")) {
                lastName();
            } else {
                return value;
            }
        }
    }

    private Expression cast(Expression value) {
        String type = lastName();
        lexer.accept("varying");
        lexer.accept("precision");
        if (lexer.accept("(")) {
            queries.closed(queries.list(lexer::take));
        }
        return call(CAST + (lexer.accept("[", "]") ? "[]" : type), value);
    }

    private String lastName() {
        String name = lexer.takeName();
        return lexer.accept(".") ? lexer.takeName() : name;
    }

    private Expression primary() {
        return switch (lexer.kind()) {
            case STRING -> new Expression.Constant(lexer.take());
            case NUMBER -> {
                String digits = lexer.take();
                yield new Expression.Constant(Objects.requireNonNullElse(Longs.tryParse(digits), digits));
            }
            case PARAMETER -> {
                Expression parameter = new Expression.Parameter(lexer.parameterNumber());
                lexer.advance();
                yield parameter;
            }
            case WORD -> word();
            case QUOTED_NAME -> named();
            case SYMBOL, UNCLOSED, END -> lexer.accept("*") ? new Expression.Star(null) : bracketed();
        };
    }

    private Expression bracketed() {
        lexer.expect("(");
        if (queries.atQuery()) {
            return new Expression.Subquery(queries.closed(queries.query()), true);
        }
        List<Expression> values = queries.closed(queries.list(this::expression));
        return values.size() == 1 ? values.get(0) : new Expression.Call("array", values);
    }

    private Expression word() {
        if (lexer.is("true") || lexer.is("false")) {
            return new Expression.Constant(lexer.take().equals("true"));
        }
        if (lexer.accept("null")) {
            return Expression.NULL;
        }
        if (lexer.accept("case")) {
            return choice();
        }
        if (lexer.accept("cast", "(")) {
            Expression value = expression();
            lexer.expect("as");
            return queries.closed(cast(value));
        }
        if (lexer.accept("array", "[")) {
            Expression array = elements("]");
            lexer.expect("]");
            return array;
        }
        if (lexer.accept("array", "(")) {
            return queries.closed(elements(")"));
        }
        if (lexer.accept("exists", "(")) {
            return call("exists", queries.closed(elements(")")));
        }
        if (BARE_FUNCTIONS.contains(lexer.value())) {
            Expression call = call(lexer.take());
            lexer.accept("(", ")");
            return call;
        }
        return named();
    }

    /** A query or a list, as an array. */
    private Expression elements(String closer) {
        return queries.atQuery()
                ? new Expression.Subquery(queries.query(), false)
                : new Expression.Call("array", lexer.is(closer) ? List.of() : queries.list(this::expression));
    }

    /** The arguments are conditions and results in turn, and then the result otherwise. */
    private Expression choice() {
        Expression subject = lexer.is("when") ? null : expression();
        List<Expression> arguments = new ArrayList<>();
        while (lexer.accept("when")) {
            arguments.add(subject == null ? expression() : call("=", subject, expression()));
            lexer.expect("then");
            arguments.add(expression());
        }
        arguments.add(lexer.accept("else") ? expression() : Expression.NULL);
        lexer.expect("end");
        return new Expression.Call("case", arguments);
    }

    private Expression named() {
        String qualifier = null;
        String name = lexer.takeName();
        while (lexer.accept(".")) {
            if (lexer.accept("*")) {
                return new Expression.Star(name);
            }
            qualifier = name;
            name = lexer.takeName();
        }
        return lexer.accept("(") ? function(name) : new Expression.Name(qualifier, name);
    }

    private Expression function(String name) {
        boolean distinct = lexer.accept("distinct");
        List<Expression> arguments = lexer.accept("*") || lexer.is(")") ? List.of() : arguments(name);
        List<Query.Order> order = queries.closed(queries.order());
        Expression filter = lexer.accept("filter", "(", "where") ? queries.closed(expression()) : Expression.TRUE;
        if (lexer.accept("over", "(")) {
            List<Expression> partition = lexer.accept("partition", "by") ? queries.list(this::expression) : List.of();
            return new Expression.Window(name, partition, queries.closed(queries.order()));
        }
        return AGGREGATES.contains(name)
                ? new Expression.Aggregate(name, arguments, distinct, order, filter)
                : new Expression.Call(name, arguments);
    }

    /** Some functions have keywords in place of commas: {@code trim(BOTH x FROM s)}, {@code substring(s FROM 2 FOR 3)}. */
    private List<Expression> arguments(String function) {
        lexer.accept("both");
        List<Expression> arguments = queries.list(this::expression);
        if (lexer.accept("from")) {
            arguments.add(function.equals("trim") ? 0 : arguments.size(), expression());
        }
        if (lexer.accept("for")) {
            if (arguments.size() == 1) {
                arguments.add(new Expression.Constant(1L));
            }
            arguments.add(expression());
        }
        return arguments;
    }

    private static Expression negatedIf(boolean negated, Expression condition) {
        return negated ? call("not", condition) : condition;
    }
}
