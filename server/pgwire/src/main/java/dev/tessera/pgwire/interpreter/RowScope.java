package dev.tessera.pgwire.interpreter;

import dev.tessera.pgwire.syntax.Expression;
import dev.tessera.pgwire.wire.SqlState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables of one SELECT, and where it is among their rows while it runs. */
final class RowScope {
    final List<Cursor> cursors = new ArrayList<>();
    final @Nullable RowScope outer;

    /** Whether the SELECT has an aggregate of its own. */
    boolean aggregates;

    /** One for each row of the result; without aggregation, each holds one combination of rows. */
    List<Group> groups = List.of();

    private Group group = new Group(List.of());

    /** A table in FROM, and its current row, which is null where an outer join found none. */
    static final class Cursor {
        final String alias;
        final RowSet table;

        /** Counts the cursors of a whole statement in the order of their binding. */
        final int number;

        Object @Nullable [] row;

        Cursor(String alias, RowSet table, int number) {
            this.alias = alias;
            this.table = table;
            this.number = number;
        }
    }

    /** The index is -1 for a column that an empty table is taken to have. */
    record Slot(Cursor cursor, int index) {
        Term term() {
            return new Term(
                    index < 0 ? null : cursor.table.headings().get(index).type(), () -> {
                        Object[] row = cursor.row;
                        return row == null ? null : row[index];
                    });
        }
    }

    /** Equal only to a group of the very same combinations. */
    record Group(List<Object[][]> combinations) {}

    RowScope(@Nullable RowScope outer) {
        this.outer = outer;
    }

    /** The first column of that name, from this SELECT outwards. */
    Slot resolve(Expression.Name name) {
        Cursor empty = null;
        for (RowScope scope = this; scope != null; scope = scope.outer) {
            for (Cursor cursor : scope.cursors) {
                if (name.table() != null && !cursor.alias.equals(name.table())) {
                    continue;
                }
                List<RowSet.Heading> headings = cursor.table.headings();
                for (int index = 0; index < headings.size(); index++) {
                    if (headings.get(index).name().equals(name.column())) {
                        return new Slot(cursor, index);
                    }
                }
                empty = empty == null && headings.isEmpty() ? cursor : empty;
            }
        }
        if (empty == null) {
            throw SqlState.UNDEFINED_COLUMN.error("Column '" + name.column() + "' not found in the catalog");
        }
        return new Slot(empty, -1);
    }

    /** The current row of each table. */
    Object[][] combination() {
        Object[][] rows = new Object[cursors.size()][];
        Arrays.setAll(rows, index -> cursors.get(index).row);
        return rows;
    }

    void moveTo(Object[][] combination) {
        for (int index = 0; index < combination.length; index++) {
            cursors.get(index).row = combination[index];
        }
    }

    Group group() {
        return group;
    }

    /** Columns outside aggregates read the group's first rows. */
    void enter(Group entered) {
        group = entered;
        moveTo(
                entered.combinations().isEmpty()
                        ? new Object[cursors.size()][]
                        : entered.combinations().get(0));
    }
}
