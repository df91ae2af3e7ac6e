package dev.tessera.query.exec;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.query.plan.Grouping;
import java.util.ArrayList;
import java.util.List;

/** One set of a {@link Grouping}, and the way between its own keys and the grouping's columns. */
record GroupingSet(Grouping grouping, int number) {
    List<DataType> keyTypes() {
        List<DataType> types = new ArrayList<>();
        places().forEach(key -> types.add(grouping.keys().get(key).type()));
        return types;
    }

    /** A new list of its keys, from a batch that starts with all keys of the grouping. */
    List<Vector> keys(ColumnBatch allKeys) {
        List<Vector> own = new ArrayList<>();
        places().forEach(key -> own.add(allKeys.column(key)));
        return own;
    }

    /** A new list of the grouping's columns, from a batch that starts with the set's own keys. */
    List<Vector> columns(ColumnBatch ownKeys) {
        List<Vector> columns = new ArrayList<>();
        for (int key = 0; key < grouping.keys().size(); key++) {
            int place = places().indexOf(key);
            columns.add(
                    place < 0
                            ? Vector.constant(grouping.columns().get(key).type(), null, ownKeys.size())
                            : ownKeys.column(place));
        }
        if (grouping.sets().size() > 1) {
            columns.add(LongVector.filled(DataType.INT, number, ownKeys.size()));
        }
        return columns;
    }

    private List<Integer> places() {
        return grouping.sets().get(number);
    }
}
