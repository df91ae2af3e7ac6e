package dev.tessera.pgwire.interpreter;

import com.google.common.base.Suppliers;
import dev.tessera.core.column.DataType;
import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.syntax.Query;
import dev.tessera.pgwire.wire.SqlState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs one query on the small tables of the catalog, a row at a time.
 *
 * <p>Most of what clients ask is about indexes, keys and triggers, of which there are none, in SQL that changes with each
 * of their versions. So an empty table has whatever column is asked for, and an unknown function fails only when a row
 * reaches it.
 */
public final class Interpreter {
    /** Binding a table or an expression takes much more time and room than visiting a row. */
    static final int BINDING_STEPS = 20;

    final Library library;
    final List<@Nullable Object> parameters;
    final WorkLimit work;

    /** The cursor of every column that was resolved so far. */
    private final List<RowScope.Cursor> uses = new ArrayList<>();

    private int cursors;

    /** The catalog's own names. */
    public interface Library {
        /** Null if there is none. */
        @Nullable
        RowSet table(String name, Interpreter interpreter);

        @Nullable
        Routine function(String name);
    }

    public Interpreter(Library library, List<@Nullable Object> parameters, WorkLimit work) {
        this.library = library;
        this.parameters = parameters;
        this.work = work;
    }

    /** Resolves the query's names. Its rows are computed when they are asked for. */
    public RowSet bind(Query query) {
        return bind(query, null);
    }

    RowSet bind(Query query, @Nullable RowScope outer) {
        work.spend(BINDING_STEPS);
        int mark = mark();
        int firstOwn = cursors;
        RowSet result;
        if (query instanceof Query.Union union) {
            result = union(bind(union.left(), outer), bind(union.right(), outer), union.all());
        } else {
            Query.Ordered ordered = query instanceof Query.Ordered given
                    ? given
                    : new Query.Ordered((Query.Select) query, List.of(), Expression.NULL, Expression.NULL);
            result = new SelectEvaluator(this, ordered, new RowScope(outer)).rowSet();
        }
        boolean varies = usedSince(mark).stream().anyMatch(cursor -> cursor.number < firstOwn);
        return varies ? result : new RowSet(result.headings(), Suppliers.memoize(result.rows()::get), false);
    }

    RowScope.Cursor cursor(String alias, RowSet table) {
        work.spend(BINDING_STEPS);
        return new RowScope.Cursor(alias, table, cursors++);
    }

    Term use(RowScope.Slot slot) {
        work.spend(BINDING_STEPS);
        uses.add(slot.cursor());
        return slot.term();
    }

    int mark() {
        return uses.size();
    }

    List<RowScope.Cursor> usedSince(int mark) {
        return uses.subList(mark, uses.size());
    }

    private RowSet union(RowSet left, RowSet right, boolean all) {
        if (left.headings().size() != right.headings().size()) {
            throw SqlState.SYNTAX_ERROR.error("Each side of a UNION must have the same number of columns");
        }
        List<RowSet.Heading> headings = new ArrayList<>();
        for (RowSet.Heading heading : left.headings()) {
            DataType other = right.headings().get(headings.size()).type();
            headings.add(heading.type() == null ? new RowSet.Heading(heading.name(), other) : heading);
        }
        return new RowSet(
                headings,
                () -> {
                    List<Object[]> rows = new ArrayList<>(left.rows().get());
                    rows.addAll(right.rows().get());
                    work.spend(rows.size());
                    Set<List<Object>> seen = new HashSet<>();
                    rows.removeIf(row -> !all && !seen.add(Arrays.asList(row)));
                    return rows;
                },
                true);
    }
}
