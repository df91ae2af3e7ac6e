package dev.tessera.pgwire.interpreter;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.tessera.core.column.DataType;
import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.syntax.Query;
import dev.tessera.pgwire.wire.SqlState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** FROM and WHERE as nested loops. Each condition is tested as early as it can be, and an equality is looked up by hash. */
final class Joins {
    private final Interpreter interpreter;
    private final RowScope scope;
    private final TermBinder terms;

    /** Sets the cursors to each combination of rows in turn. */
    interface Loop {
        void each(Runnable visit);
    }

    /** A bound part of FROM, which still has to be told the conditions on it. */
    private interface Branch {
        Loop where(List<Condition> conditions);
    }

    /** @param last the position of the last table that it reads */
    private record Condition(Term test, int last, @Nullable Lookup lookup) {}

    /** A column of the last table, and the value that it must have. */
    private record Lookup(int column, Term key) {}

    Joins(Interpreter interpreter, RowScope scope, TermBinder terms) {
        this.interpreter = interpreter;
        this.scope = scope;
        this.terms = terms;
    }

    Loop bind(Query.@Nullable From from, Expression where) {
        Branch branch = from == null ? conditions -> filtered(Runnable::run, conditions) : branch(from);
        return branch.where(conditions(where));
    }

    private Branch branch(Query.From from) {
        if (from instanceof Query.Aliased table) {
            RowScope.Cursor cursor = interpreter.cursor(table.alias(), renamed(rows(table), table.columns()));
            scope.cursors.add(cursor);
            return conditions -> filtered(scan(cursor, conditions), conditions);
        }
        Query.Join join = (Query.Join) from;
        Branch left = branch(join.left());
        int firstRight = scope.cursors.size();
        Branch right = branch(join.right());
        List<RowScope.Cursor> rightCursors = List.copyOf(scope.cursors.subList(firstRight, scope.cursors.size()));
        List<Condition> on = conditions(join.condition());
        return given -> {
            List<Condition> early = new ArrayList<>();
            List<Condition> late = new ArrayList<>();
            Stream.concat(given.stream(), join.outer() ? Stream.empty() : on.stream())
                    .forEach(condition -> (condition.last() < firstRight ? early : late).add(condition));
            Loop outer = left.where(early);
            Loop inner = join.outer() ? filtered(orNulls(right.where(on), rightCursors), late) : right.where(late);
            return visit -> outer.each(() -> inner.each(visit));
        };
    }

    private RowSet rows(Query.Aliased table) {
        if (table.source() instanceof Query.Derived derived) {
            return interpreter.bind(derived.query(), scope);
        }
        Expression.Call call = table.source() instanceof Query.Generated generated ? generated.call() : null;
        String name = call == null ? ((Query.Named) table.source()).name() : call.function();
        RowSet known = interpreter.library.table(name, interpreter);
        if (known != null) {
            return known;
        }
        if (call == null) {
            throw SqlState.UNDEFINED_TABLE.error("Table '" + name + "' not found in the catalog");
        }
        Term function = terms.call(call);
        return new RowSet(
                List.of(new RowSet.Heading(table.alias(), function.type())),
                () -> {
                    Object value = function.value();
                    List<?> values = Routines.returnsSet(name)
                            ? Datums.list(Objects.requireNonNullElse(value, List.of()))
                            : Collections.singletonList(value);
                    return values.stream().map(each -> new Object[] {each}).toList();
                },
                true);
    }

    private static RowSet renamed(RowSet table, List<String> names) {
        List<RowSet.Heading> headings = new ArrayList<>(table.headings());
        for (int index = 0; index < Math.min(names.size(), headings.size()); index++) {
            headings.set(
                    index,
                    new RowSet.Heading(names.get(index), headings.get(index).type()));
        }
        return new RowSet(headings, table.rows(), table.varies());
    }

    private List<Condition> conditions(Expression condition) {
        if (condition instanceof Expression.Call call && call.function().equals("and")) {
            return call.arguments().stream()
                    .flatMap(term -> conditions(term).stream())
                    .toList();
        }
        int mark = interpreter.mark();
        Term test = terms.bind(condition);
        int last = interpreter.usedSince(mark).stream()
                .mapToInt(scope.cursors::indexOf)
                .max()
                .orElse(-1);
        Lookup lookup = null;
        if (last >= 0
                && condition instanceof Expression.Call call
                && call.function().equals("=")
                && call.arguments().size() == 2) {
            lookup = lookup(call.arguments().get(0), call.arguments().get(1), last);
            lookup = lookup != null
                    ? lookup
                    : lookup(call.arguments().get(1), call.arguments().get(0), last);
        }
        return List.of(new Condition(test, last, lookup));
    }

    private @Nullable Lookup lookup(Expression column, Expression key, int last) {
        if (!(column instanceof Expression.Name name && key instanceof Expression.Name keyName)) {
            return null;
        }
        RowScope.Slot slot = scope.resolve(name);
        RowScope.Slot keySlot = scope.resolve(keyName);
        DataType type = slot.term().type();
        boolean usable = scope.cursors.indexOf(slot.cursor()) == last
                && scope.cursors.indexOf(keySlot.cursor()) < last
                && type != null
                && type.equals(keySlot.term().type());
        return usable ? new Lookup(slot.index(), keySlot.term()) : null;
    }

    private Loop scan(RowScope.Cursor cursor, List<Condition> conditions) {
        int position = scope.cursors.indexOf(cursor);
        Supplier<List<Object[]>> rows = conditions.stream()
                .filter(condition -> condition.last() == position && !cursor.table.varies())
                .flatMap(condition -> Stream.ofNullable(condition.lookup()))
                .reduce((first, second) -> second)
                .map(lookup -> indexed(cursor.table, lookup))
                .orElse(cursor.table.rows());
        return visit -> {
            for (Object[] row : rows.get()) {
                interpreter.work.spend(1);
                cursor.row = row;
                visit.run();
            }
        };
    }

    private static Supplier<List<Object[]>> indexed(RowSet table, Lookup lookup) {
        DataType type = requireNonNull(lookup.key().type());
        Supplier<Map<Object, List<Object[]>>> index = Suppliers.memoize(() -> table.rows().get().stream()
                .filter(row -> row[lookup.column()] != null)
                .collect(Collectors.groupingBy(row -> Datums.as(type, row[lookup.column()]))));
        return () -> {
            Object key = lookup.key().value();
            return key == null ? List.of() : index.get().getOrDefault(Datums.as(type, key), List.of());
        };
    }

    private static Loop orNulls(Loop loop, List<RowScope.Cursor> cursors) {
        return visit -> {
            boolean[] matched = {false};
            loop.each(() -> {
                matched[0] = true;
                visit.run();
            });
            if (!matched[0]) {
                cursors.forEach(cursor -> cursor.row = null);
                visit.run();
            }
        };
    }

    private Loop filtered(Loop loop, List<Condition> conditions) {
        return visit -> loop.each(() -> {
            interpreter.work.spend(conditions.size());
            if (conditions.stream().allMatch(condition -> condition.test().holds())) {
                visit.run();
            }
        });
    }
}
