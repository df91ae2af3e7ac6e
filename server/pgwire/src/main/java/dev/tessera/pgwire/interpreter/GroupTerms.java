package dev.tessera.pgwire.interpreter;

import dev.tessera.core.column.DataType;
import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.syntax.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates and {@code row_number}: the expressions that read other rows than the current ones. */
record GroupTerms(TermBinder terms, RowScope scope, WorkLimit work) {
    Term aggregate(Expression.Aggregate call) {
        scope.aggregates = true;
        String function = call.function();
        Term argument = terms.bind(
                call.arguments().isEmpty() ? Expression.TRUE : call.arguments().get(0));
        Term separator = terms.bind(
                call.arguments().size() < 2
                        ? new Expression.Constant("")
                        : call.arguments().get(1));
        Term filter = terms.bind(call.filter());
        List<Term> inputs = withSortKeys(argument, call.order());
        DataType type = switch (function) {
            case "count", "sum" -> DataType.BIGINT;
            case "array_agg", "string_agg" -> DataType.STRING;
            default -> argument.type();
        };
        return new Term(type, () -> {
            RowScope.Group group = scope.group();
            List<Object[]> rows = new ArrayList<>();
            for (Object[][] combination : group.combinations()) {
                work.spend(inputs.size());
                scope.moveTo(combination);
                if (filter.holds()) {
                    rows.add(Term.values(inputs));
                }
            }
            scope.enter(group);
            Stream<Object> values = rows.stream()
                    .sorted(SelectEvaluator.comparator(call.order(), 1))
                    .map(row -> row[0])
                    .filter(value -> value != null || function.equals("array_agg"));
            return fold(function, (call.distinct() ? values.distinct() : values).toList(), separator);
        });
    }

    Term window(Expression.Window call) {
        if (!call.function().equals("row_number")) {
            return TermBinder.unsupported(call.function() + " over a window");
        }
        List<Term> partition = terms.bindAll(call.partition());
        List<Term> inputs = withSortKeys(new Term(null, scope::group), call.order());
        IdentityHashMap<Object, Long> numbers = new IdentityHashMap<>();
        return new Term(DataType.BIGINT, () -> {
            RowScope.Group current = scope.group();
            if (!numbers.containsKey(current)) {
                Map<List<Object>, List<Object[]>> partitions = new HashMap<>();
                for (RowScope.Group group : scope.groups) {
                    work.spend(inputs.size() + partition.size());
                    scope.enter(group);
                    partitions
                            .computeIfAbsent(Arrays.asList(Term.values(partition)), key -> new ArrayList<>())
                            .add(Term.values(inputs));
                }
                scope.enter(current);
                for (List<Object[]> rows : partitions.values()) {
                    rows.sort(SelectEvaluator.comparator(call.order(), 1));
                    IntStream.range(0, rows.size()).forEach(index -> numbers.put(rows.get(index)[0], index + 1L));
                }
            }
            return numbers.get(current);
        });
    }

    private List<Term> withSortKeys(Term first, List<Query.Order> order) {
        return Stream.concat(Stream.of(first), order.stream().map(key -> terms.bind(key.value())))
                .toList();
    }

    private @Nullable Object fold(String function, List<Object> values, Term separator) {
        work.spendOn(values);
        if (function.equals("count")) {
            return (long) values.size();
        }
        if (values.isEmpty()) {
            return null;
        }
        return switch (function) {
            case "min", "bool_and" -> Collections.min(values, Datums::compare);
            case "max", "bool_or" -> Collections.max(values, Datums::compare);
            case "sum" -> values.stream().mapToLong(Datums::number).reduce(0, Math::addExact);
            case "string_agg" ->
                Routines.joined(values, Datums.text(Objects.requireNonNullElse(separator.value(), "")));
            default -> values;
        };
    }
}
