package dev.tessera.sql.dialect;

import dev.tessera.core.model.Expr;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.function.FunctionTable;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a name in SQL means: how to build the expression from its arguments, and how many of them it takes. */
record FunctionBinding(int fewest, int most, Function<List<Expr>, Expr> builder) {
    static final int ANY = Integer.MAX_VALUE;

    /** Some functions, such as NULLIF, repeat an argument, so nesting them doubles the tree each time. */
    private static final int MAX_NODES = 500_000;

    static FunctionBinding constant(Expr value) {
        return new FunctionBinding(0, 0, arguments -> value);
    }

    static FunctionBinding unary(UnaryOperator<Expr> builder) {
        return new FunctionBinding(1, 1, arguments -> builder.apply(arguments.get(0)));
    }

    static FunctionBinding binary(BinaryOperator<Expr> builder) {
        return new FunctionBinding(2, 2, arguments -> builder.apply(arguments.get(0), arguments.get(1)));
    }

    /** A function of the {@link FunctionTable}, which checks its own arguments. */
    static FunctionBinding function(String name) {
        return new FunctionBinding(0, ANY, arguments -> Exprs.call(name, arguments));
    }

    Expr apply(String name, List<Expr> arguments) {
        if (arguments.size() < fewest || arguments.size() > most) {
            String count = fewest + (most == fewest ? "" : most == ANY ? " or more" : " to " + most);
            throw Exprs.invalid(
                    name + " takes " + count + " argument" + (most == 1 ? "" : "s") + ", not " + arguments.size());
        }
        Expr built = builder.apply(arguments);
        if (roomAfter(built, MAX_NODES) < 0) {
            throw SqlErrors.tooDeep();
        }
        return built;
    }

    private static int roomAfter(Expr expression, int room) {
        int left = room - 1;
        if (expression instanceof Expr.Call call) {
            for (int i = 0; left >= 0 && i < call.arguments().size(); i++) {
                left = roomAfter(call.arguments().get(i), left);
            }
        }
        return left;
    }
}
