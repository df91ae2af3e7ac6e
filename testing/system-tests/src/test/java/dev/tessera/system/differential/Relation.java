package dev.tessera.system.differential;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A query.
 *
 * @param columns spelled by their names, {@code c0} and on
 * @param ordered whether it orders its rows totally
 */
record Relation(String sql, List<Value> columns, boolean ordered) {
    /** The select list that gives values their names. */
    static String selectList(List<Value> values) {
        return IntStream.range(0, values.size())
                .mapToObj(place -> values.get(place).sql() + " AS c" + place)
                .collect(Collectors.joining(", "));
    }

    static Relation of(String sql, List<Value> values) {
        return new Relation(
                sql,
                IntStream.range(0, values.size())
                        .mapToObj(place -> values.get(place).spelled("c" + place))
                        .toList(),
                false);
    }

    /** The columns that another query can work with, under an alias. */
    List<Value> exactColumns(String alias) {
        return columns.stream()
                .filter(column -> column.kind() != Value.Kind.ROUNDED)
                .map(column -> column.spelled(alias + "." + column.sql()))
                .toList();
    }

    String as(String alias) {
        return "(" + sql + ") " + alias;
    }
}
