package dev.tessera.query.scan;

import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Searches;
import dev.tessera.query.plan.ScanSpec;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entries of sorted dictionaries that pass a condition. Comparisons and lists of constants take a binary search;
 * whatever else the condition says is evaluated on the entries that those leave.
 */
final class DictionaryFilter {
    private final List<Comparison> comparisons = new ArrayList<>();
    private final @Nullable Evaluator rest;

    private record Comparison(String operator, Vector constants) {}

    DictionaryFilter(ScanSpec.DimensionFilter filter, Execution execution) {
        Column column = filter.column();
        List<Expr> others = new ArrayList<>();
        for (Expr term : Exprs.conjuncts(execution.bind(filter.condition()))) {
            if (term instanceof Expr.Call call && searchable(call, column)) {
                VectorBuilder constants =
                        new VectorBuilder(column.type(), call.arguments().size());
                for (Expr constant :
                        call.arguments().subList(1, call.arguments().size())) {
                    constants.appendValue(((Expr.Literal) constant).boxed());
                }
                comparisons.add(new Comparison(call.function(), constants.build()));
            } else {
                others.add(term);
            }
        }
        this.rest = others.isEmpty() ? null : execution.compile(Exprs.and(others), List.of(column));
    }

    BitSet ids(Vector dictionary) {
        BitSet ids = null;
        for (Comparison comparison : comparisons) {
            BitSet passing = search(comparison, dictionary);
            if (ids != null) {
                passing.and(ids);
            }
            ids = passing;
        }
        if (rest == null && ids != null) {
            return ids;
        }
        int[] candidates =
                ids == null ? Rows.range(0, dictionary.size()) : ids.stream().toArray();
        Vector entries = ids == null ? dictionary : dictionary.select(candidates, candidates.length);
        int[] places = rest == null ? candidates : rest.matches(new ColumnBatch(List.of(entries), entries.size()));
        BitSet passing = new BitSet();
        for (int place : places) {
            passing.set(candidates[place]);
        }
        return passing;
    }

    private static boolean searchable(Expr.Call call, Column column) {
        return (Op.COMPARISONS.contains(call.function()) || call.function().equals(Op.IN))
                && call.arguments().get(0).equals(column)
                && call.arguments().get(1) instanceof Expr.Literal literal
                && literal.type().equals(column.type());
    }

    private static BitSet search(Comparison comparison, Vector dictionary) {
        BitSet ids = new BitSet();
        int size = dictionary.size();
        int first = size > 0 && dictionary.isNull(0) ? 1 : 0;
        Vector constants = comparison.constants();
        for (int index = 0; index < constants.size(); index++) {
            int constant = index;
            int at = Searches.first(first, size, id -> compare(dictionary, id, constants, constant) >= 0);
            int after = at < size && compare(dictionary, at, constants, constant) == 0 ? at + 1 : at;
            switch (comparison.operator()) {
                case Op.LESS -> ids.set(first, at);
                case Op.LESS_OR_EQUAL -> ids.set(first, after);
                case Op.GREATER -> ids.set(after, size);
                case Op.GREATER_OR_EQUAL -> ids.set(at, size);
                case Op.NOT_EQUAL -> {
                    ids.set(first, at);
                    ids.set(after, size);
                }
                default -> ids.set(at, after);
            }
        }
        return ids;
    }

    private static int compare(Vector dictionary, int id, Vector constants, int constant) {
        return dictionary instanceof BytesVector text
                ? text.compare(id, (BytesVector) constants, constant)
                : Long.compare(((LongVector) dictionary).values()[id], ((LongVector) constants).values()[constant]);
    }
}
