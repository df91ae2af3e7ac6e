package dev.tessera.pgwire.interpreter;

import com.google.common.collect.Ordering;
import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.syntax.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One SELECT of a catalog query: grouping, the select list, order and limit. */
final class SelectEvaluator {
    private final Query.Ordered query;
    private final RowScope scope;
    private final WorkLimit work;
    private final TermBinder terms;
    private final Joins.Loop rows;
    private final List<RowSet.Heading> headings = new ArrayList<>();

    /** The select list, and then the sort keys. */
    private final List<Term> outputs = new ArrayList<>();

    private final List<Term> groupKeys;
    private final Term having;
    private final Term limit;
    private final Term offset;

    SelectEvaluator(Interpreter interpreter, Query.Ordered query, RowScope scope) {
        Query.Select select = query.select();
        this.query = query;
        this.scope = scope;
        this.work = interpreter.work;
        this.terms = new TermBinder(interpreter, scope);
        this.rows = new Joins(interpreter, scope, terms).bind(select.from(), select.where());
        for (Query.Item item : select.items()) {
            if (item.value() instanceof Expression.Star star) {
                addAll(star, interpreter);
            } else {
                add(item.name(), terms.bind(item.value()));
            }
        }
        this.groupKeys = select.groups().stream().map(this::outputOrTerm).toList();
        this.having = terms.bind(select.having());
        query.order().forEach(key -> outputs.add(outputOrTerm(key.value())));
        TermBinder constants = new TermBinder(interpreter, new RowScope(scope.outer));
        this.limit = constants.bind(query.limit());
        this.offset = constants.bind(query.offset());
    }

    RowSet rowSet() {
        return new RowSet(headings, this::run, true);
    }

    /** Compares rows whose sort keys start at a position. */
    static Comparator<Object[]> comparator(List<Query.Order> order, int firstKey) {
        List<Comparator<Object[]>> keys = new ArrayList<>();
        for (Query.Order key : order) {
            int position = firstKey + keys.size();
            Comparator<Object> ascending = Datums::compare;
            Comparator<Object> values = key.descending() ? ascending.reversed() : ascending;
            keys.add(Comparator.comparing(
                    row -> row[position],
                    key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values)));
        }
        return Ordering.compound(keys);
    }

    private void addAll(Expression.Star star, Interpreter interpreter) {
        for (RowScope.Cursor cursor : scope.cursors) {
            List<RowSet.Heading> columns =
                    star.table() == null || cursor.alias.equals(star.table()) ? cursor.table.headings() : List.of();
            for (int index = 0; index < columns.size(); index++) {
                add(columns.get(index).name(), interpreter.use(new RowScope.Slot(cursor, index)));
            }
        }
    }

    private void add(String name, Term term) {
        headings.add(new RowSet.Heading(name, term.type()));
        outputs.add(term);
    }

    /** A key may name a column of the result, or give its position. */
    private Term outputOrTerm(Expression key) {
        for (int index = 0; index < headings.size(); index++) {
            if (key.equals(new Expression.Constant(index + 1L))
                    || key.equals(new Expression.Name(null, headings.get(index).name()))) {
                return outputs.get(index);
            }
        }
        return terms.bind(key);
    }

    private List<Object[]> run() {
        scope.groups = groups().stream()
                .filter(group -> {
                    scope.enter(group);
                    return having.holds();
                })
                .toList();
        List<Object[]> result = new ArrayList<>();
        for (RowScope.Group group : scope.groups) {
            work.spend(outputs.size());
            scope.enter(group);
            result.add(Term.values(outputs));
        }
        result.sort(comparator(query.order(), headings.size()));
        Set<List<Object>> seen = new HashSet<>();
        return result.stream()
                .map(row -> Arrays.copyOf(row, headings.size()))
                .filter(row -> !query.select().distinct() || seen.add(Arrays.asList(row)))
                .skip(count(offset, 0))
                .limit(count(limit, Long.MAX_VALUE))
                .toList();
    }

    private Collection<RowScope.Group> groups() {
        boolean grouped = scope.aggregates || !groupKeys.isEmpty();
        Map<Object, RowScope.Group> groups = new LinkedHashMap<>();
        if (grouped && groupKeys.isEmpty()) {
            groups.put(List.of(), new RowScope.Group(new ArrayList<>()));
        }
        rows.each(() -> {
            work.spend(Interpreter.BINDING_STEPS / 2 + scope.cursors.size() + groupKeys.size());
            Object key = grouped ? Arrays.asList(Term.values(groupKeys)) : (Object) groups.size();
            groups.computeIfAbsent(key, absent -> new RowScope.Group(new ArrayList<>(1)))
                    .combinations()
                    .add(scope.combination());
        });
        return groups.values();
    }

    private static long count(Term term, long ifNull) {
        return Math.max(0, Datums.number(Objects.requireNonNullElse(term.value(), ifNull)));
    }
}
