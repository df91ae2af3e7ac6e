package dev.tessera.system.differential;

import java.util.List;

/**
 * What one {@code SELECT} reads, and all that it may ask of it.
 *
 * @param dimensions may be used in any way
 * @param conditions that the {@code SELECT} is to have
 */
record Source(List<Value> dimensions, List<Measure> measures, List<String> conditions, From from) {
    /** Spells the {@code FROM} clause, which may depend on what is read. */
    interface From {
        /** Gives the whole of {@code select FROM ... WHERE conditions rest}. */
        String complete(String select, List<String> conditions, String rest);
    }

    /** Rows that are there to be read one by one. */
    static Source ofRows(String from, List<Value> columns) {
        return new Source(
                columns,
                List.of(),
                List.of(),
                (select, conditions, rest) -> select + " FROM " + from + Sql.clause("WHERE", conditions) + rest);
    }
}
