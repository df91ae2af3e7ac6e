package dev.tessera.pgwire.interpreter;

import static dev.tessera.core.column.DataType.BOOLEAN;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.wire.SqlState;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the expressions of one SELECT. */
final class TermBinder {
    private final Interpreter interpreter;
    private final RowScope scope;

    TermBinder(Interpreter interpreter, RowScope scope) {
        this.interpreter = interpreter;
        this.scope = scope;
    }

    Term bind(Expression node) {
        interpreter.work.spend(Interpreter.BINDING_STEPS);
        if (node instanceof Expression.Constant constant) {
            Object value = constant.value();
            DataType type =
                    value instanceof Boolean ? BOOLEAN : value instanceof Long ? DataType.BIGINT : DataType.STRING;
            return new Term(value == null ? null : type, () -> value);
        }
        if (node instanceof Expression.Parameter parameter) {
            return new Term(null, () -> interpreter.parameters.get(parameter.number() - 1));
        }
        if (node instanceof Expression.Name name) {
            return interpreter.use(scope.resolve(name));
        }
        if (node instanceof Expression.Call call) {
            Term term = call(call);
            return Routines.returnsSet(call.function()) ? unsupported(call.function() + " outside FROM") : term;
        }
        if (node instanceof Expression.Quantified quantified) {
            return quantified(quantified);
        }
        if (node instanceof Expression.Subquery subquery) {
            return subquery(interpreter.bind(subquery.query(), scope), subquery.scalar());
        }
        if (node instanceof Expression.Aggregate aggregate) {
            return new GroupTerms(this, scope, interpreter.work).aggregate(aggregate);
        }
        if (node instanceof Expression.Window window) {
            return new GroupTerms(this, scope, interpreter.work).window(window);
        }
        return unsupported("* in an expression");
    }

    List<Term> bindAll(List<Expression> nodes) {
        return nodes.stream().map(this::bind).toList();
    }

    Term call(Expression.Call call) {
        List<Term> arguments = bindAll(call.arguments());
        return switch (call.function()) {
            case "and", "or" -> {
                boolean decisive = call.function().equals("or");
                yield new Term(BOOLEAN, () -> decided(decisive, arguments, Term::value));
            }
            case "case" -> choice(arguments);
            case "coalesce" ->
                new Term(
                        Term.firstType(arguments.stream()),
                        () -> arguments.stream()
                                .map(Term::value)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null));
            default -> {
                Routine routine = routine(call.function());
                if (routine == null || arguments.size() < routine.minArguments()) {
                    yield unsupported(call.function() + " with " + arguments.size() + " arguments");
                }
                yield new Term(
                        routine.type() == null ? Term.firstType(arguments.stream()) : routine.type(),
                        () -> apply(call.function(), routine, Term.values(arguments)));
            }
        };
    }

    static Term unsupported(String what) {
        return new Term(null, () -> {
            throw SqlState.UNDEFINED_FUNCTION.error("Queries on the catalog cannot use " + what);
        });
    }

    private @Nullable Routine routine(String name) {
        Routine own = interpreter.library.function(name);
        return own == null ? Routines.find(name) : own;
    }

    private @Nullable Object apply(String name, Routine routine, Object[] arguments) {
        for (Object argument : arguments) {
            interpreter.work.spendOn(argument);
            if (argument == null && !routine.takesNulls()) {
                return null;
            }
        }
        try {
            Object result = routine.body().apply(arguments);
            interpreter.work.spendOn(result);
            return result;
        } catch (ArithmeticException | IllegalArgumentException e) {
            throw new TesseraException(ErrorCode.EVALUATION, name + " failed: " + e.getMessage(), e);
        }
    }

    /** OR if TRUE is decisive, AND if FALSE is, in the logic of three values. */
    private <T> @Nullable Boolean decided(boolean decisive, List<T> operands, Function<T, @Nullable Object> test) {
        boolean unknown = false;
        for (T operand : operands) {
            interpreter.work.spend(1);
            Object value = test.apply(operand);
            if (value != null && Datums.truth(value) == decisive) {
                return decisive;
            }
            unknown |= value == null;
        }
        return unknown ? null : !decisive;
    }

    private Term choice(List<Term> arguments) {
        int otherwise = arguments.size() - 1;
        Stream<Term> results = IntStream.rangeClosed(0, otherwise)
                .filter(index -> index % 2 == 1 || index == otherwise)
                .mapToObj(arguments::get);
        return new Term(Term.firstType(results), () -> {
            interpreter.work.spend(otherwise);
            for (int index = 0; index < otherwise; index += 2) {
                if (arguments.get(index).holds()) {
                    return arguments.get(index + 1).value();
                }
            }
            return arguments.get(otherwise).value();
        });
    }

    private Term quantified(Expression.Quantified node) {
        Term value = bind(node.value());
        Term array = bind(node.array());
        Routine operator = routine(node.operator());
        if (operator == null || operator.minArguments() > 2) {
            return unsupported(node.operator());
        }
        return new Term(BOOLEAN, () -> {
            Object left = value.value();
            Object elements = array.value();
            return elements == null
                    ? null
                    : decided(
                            !node.all(),
                            Datums.list(elements),
                            element -> apply(node.operator(), operator, new Object[] {left, element}));
        });
    }

    private Term subquery(RowSet query, boolean scalar) {
        DataType type =
                query.headings().isEmpty() ? null : query.headings().get(0).type();
        return new Term(scalar ? type : DataType.STRING, () -> {
            List<Object> values = query.rows().get().stream()
                    .map(row -> row.length == 0 ? null : row[0])
                    .toList();
            interpreter.work.spend(1 + values.size());
            if (scalar && values.size() > 1) {
                throw SqlState.CARDINALITY_VIOLATION.error(
                        "A subquery that stands for one value gave more than one row");
            }
            return !scalar ? values : values.isEmpty() ? null : values.get(0);
        });
    }
}
