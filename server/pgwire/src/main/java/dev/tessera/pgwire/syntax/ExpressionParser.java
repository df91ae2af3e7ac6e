package dev.tessera.pgwire.syntax;

import static dev.tessera.pgwire.syntax.Node.call;

import com.google.common.primitives.Longs;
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

    private final Lexer lexer;
    private final QueryParser queries;

    ExpressionParser(Lexer lexer, QueryParser queries) {
        this.lexer = lexer;
        this.queries = queries;
    }

    Node expression() {
        return chain("or", () -> chain("and", this::negation));
    }

    private Node chain(String connective, Supplier<Node> operand) {
        Node value = operand.get();
        while (lexer.accept(connective)) {
            value = call(connective, value, operand.get());
        }
        return value;
    }

    private Node negation() {
        if (lexer.accept("not")) {
            return call("not", negation());
        }
        Node value = comparison();
        while (lexer.accept("is")) {
            boolean negated = lexer.accept("not");
            value = lexer.accept("distinct", "from")
                    ? negatedIf(!negated, call("is", value, comparison()))
                    : negatedIf(negated, call("is", value, primary()));
        }
        return value;
    }

    private Node comparison() {
        Node value = membership();
        if (lexer.kind() == Lexer.Kind.SYMBOL && COMPARISONS.contains(lexer.value())) {
            return applied(lexer.take().replace("!=", "<>"), value, this::membership);
        }
        return value;
    }

    private Node membership() {
        Node value = operation(0);
        boolean negated = lexer.accept("not");
        if (lexer.accept("in", "(")) {
            return negatedIf(negated, new Node.Quantified("=", false, value, queries.closed(elements(")"))));
        }
        if (lexer.accept("between")) {
            Node lower = call(">=", value, operation(0));
            lexer.expect("and");
            return negatedIf(negated, call("and", lower, call("<=", value, operation(0))));
        }
        if (lexer.is("like") || lexer.is("ilike")) {
            Node like = applied(lexer.take().equals("like") ? "~~" : "~~*", value, this::pattern);
            return negatedIf(negated, like);
        }
        if (negated) {
            throw lexer.unexpected();
        }
        return value;
    }

    private Node pattern() {
        Node pattern = operation(0);
        return lexer.accept("escape") ? call("like_escape", pattern, operation(0)) : pattern;
    }

    private Node operation(int level) {
        if (level == OPERATORS.size()) {
            return lexer.accept("-") ? call("-", new Node.Constant(0L), operation(level)) : suffixed();
        }
        Node value = operation(level + 1);
        while (true) {
            String operator;
            if (level == 0 && lexer.accept("operator", "(", "pg_catalog", ".")) {
                operator = queries.closed(lexer.take());
            } else if (lexer.kind() == Lexer.Kind.SYMBOL && OPERATORS.get(level).contains(lexer.value())) {
                operator = lexer.take();
            } else {
                return value;
            }
            value = applied(operator, value, () -> operation(level + 1));
        }
    }

    private Node applied(String operator, Node left, Supplier<Node> right) {
        boolean all = lexer.accept("all", "(");
        if (all || lexer.accept("any", "(") || lexer.accept("some", "(")) {
            return new Node.Quantified(
                    operator, all, left, queries.closed(queries.atQuery() ? elements(")") : expression()));
        }
        return call(operator, left, right.get());
    }

    private Node suffixed() {
        Node value = primary();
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

    private Node cast(Node value) {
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

    private Node primary() {
        return switch (lexer.kind()) {
            case STRING -> new Node.Constant(lexer.take());
            case NUMBER -> {
                String digits = lexer.take();
                yield new Node.Constant(Objects.requireNonNullElse(Longs.tryParse(digits), digits));
            }
            case PARAMETER -> {
                Node parameter = new Node.Parameter(lexer.parameterNumber());
                lexer.advance();
                yield parameter;
            }
            case WORD -> word();
            case QUOTED_NAME -> named();
            case SYMBOL, END -> lexer.accept("*") ? new Node.Star(null) : bracketed();
        };
    }

    private Node bracketed() {
        lexer.expect("(");
        if (queries.atQuery()) {
            return new Node.Subquery(queries.closed(queries.query()), true);
        }
        List<Node> values = queries.closed(queries.list(this::expression));
        return values.size() == 1 ? values.get(0) : new Node.Call("array", values);
    }

    private Node word() {
        if (lexer.is("true") || lexer.is("false")) {
            return new Node.Constant(lexer.take().equals("true"));
        }
        if (lexer.accept("null")) {
            return Node.NULL;
        }
        if (lexer.accept("case")) {
            return choice();
        }
        if (lexer.accept("cast", "(")) {
            Node value = expression();
            lexer.expect("as");
            return queries.closed(cast(value));
        }
        if (lexer.accept("array", "[")) {
            Node array = elements("]");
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
            Node call = call(lexer.take());
            lexer.accept("(", ")");
            return call;
        }
        return named();
    }

    /** A query or a list, as an array. */
    private Node elements(String closer) {
        return queries.atQuery()
                ? new Node.Subquery(queries.query(), false)
                : new Node.Call("array", lexer.is(closer) ? List.of() : queries.list(this::expression));
    }

    /** The arguments are conditions and results in turn, and then the result otherwise. */
    private Node choice() {
        Node subject = lexer.is("when") ? null : expression();
        List<Node> arguments = new ArrayList<>();
        while (lexer.accept("when")) {
            arguments.add(subject == null ? expression() : call("=", subject, expression()));
            lexer.expect("then");
            arguments.add(expression());
        }
        arguments.add(lexer.accept("else") ? expression() : Node.NULL);
        lexer.expect("end");
        return new Node.Call("case", arguments);
    }

    private Node named() {
        String qualifier = null;
        String name = lexer.takeName();
        while (lexer.accept(".")) {
            if (lexer.accept("*")) {
                return new Node.Star(name);
            }
            qualifier = name;
            name = lexer.takeName();
        }
        return lexer.accept("(") ? function(name) : new Node.Name(qualifier, name);
    }

    private Node function(String name) {
        boolean distinct = lexer.accept("distinct");
        List<Node> arguments = lexer.accept("*") || lexer.is(")") ? List.of() : arguments(name);
        List<Query.Order> order = queries.closed(queries.order());
        Node filter = lexer.accept("filter", "(", "where") ? queries.closed(expression()) : Node.TRUE;
        if (lexer.accept("over", "(")) {
            List<Node> partition = lexer.accept("partition", "by") ? queries.list(this::expression) : List.of();
            return new Node.Window(name, partition, queries.closed(queries.order()));
        }
        return AGGREGATES.contains(name)
                ? new Node.Aggregate(name, arguments, distinct, order, filter)
                : new Node.Call(name, arguments);
    }

    /** Some functions have keywords in place of commas: {@code trim(BOTH x FROM s)}, {@code substring(s FROM 2 FOR 3)}. */
    private List<Node> arguments(String function) {
        lexer.accept("both");
        List<Node> arguments = queries.list(this::expression);
        if (lexer.accept("from")) {
            arguments.add(function.equals("trim") ? 0 : arguments.size(), expression());
        }
        if (lexer.accept("for")) {
            if (arguments.size() == 1) {
                arguments.add(new Node.Constant(1L));
            }
            arguments.add(expression());
        }
        return arguments;
    }

    private static Node negatedIf(boolean negated, Node condition) {
        return negated ? call("not", condition) : condition;
    }
}
