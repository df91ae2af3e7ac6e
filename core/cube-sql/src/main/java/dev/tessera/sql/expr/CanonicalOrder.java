package dev.tessera.sql.expr;

import com.google.common.collect.Comparators;
import dev.tessera.core.model.Expr;
import java.util.Comparator;
import java.util.Objects;

/** The order of operands that commute: by structure, with constants last. */
enum CanonicalOrder implements Comparator<Expr> {
    INSTANCE;

    @Override
    public int compare(Expr first, Expr second) {
        int order = Integer.compare(rank(first), rank(second));
        if (order == 0) {
            order = label(first).compareTo(label(second));
        }
        if (order == 0 && first instanceof Expr.Call one && second instanceof Expr.Call other) {
            order = Comparators.lexicographical(this).compare(one.arguments(), other.arguments());
        }
        if (order == 0 && !first.type().equals(second.type())) {
            order = first.type().toString().compareTo(second.type().toString());
        }
        return order;
    }

    private static int rank(Expr expression) {
        if (expression instanceof Expr.Literal literal) {
            return literal.text() == null ? 5 : 4;
        }
        if (expression instanceof Expr.Call) {
            return readsColumn(expression) ? 1 : 2;
        }
        return expression instanceof Expr.Column ? 0 : 3;
    }

    private static boolean readsColumn(Expr expression) {
        if (expression instanceof Expr.Call call) {
            for (Expr argument : call.arguments()) {
                if (readsColumn(argument)) {
                    return true;
                }
            }
        }
        return expression instanceof Expr.Column;
    }

    private static String label(Expr expression) {
        if (expression instanceof Expr.Column column) {
            return column.name();
        }
        if (expression instanceof Expr.Literal literal) {
            return Objects.toString(literal.text(), "");
        }
        return expression instanceof Expr.Call call
                ? call.function()
                : Integer.toString(((Expr.Parameter) expression).index());
    }
}
