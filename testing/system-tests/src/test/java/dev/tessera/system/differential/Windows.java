package dev.tessera.system.differential;

import static dev.tessera.system.differential.Value.Kind.INTEGER;
import static dev.tessera.system.differential.Value.Kind.ROUNDED;

import java.util.List;
import java.util.stream.Collectors;

/** Random window functions whose results do not depend on how ties are broken. */
final class Windows {
    private Windows() {}

    /** The columns are all that the query shows, so rows that tie in them all can change places unseen. */
    static Value over(Dice dice, List<Value> columns) {
        Value value = dice.pick(columns);
        String partition = dice.percent(50) ? "PARTITION BY " + Value.list(dice.some(columns, 1, 2)) + " " : "";
        String partly = partition + orderBy(dice, dice.some(columns, 1, 2));
        String totally = partition + orderBy(dice, dice.shuffled(columns));
        String frame = " ROWS BETWEEN " + dice.pick("UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW") + " AND "
                + dice.pick("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING");
        String any = dice.pick(partition, partly, totally + frame);
        return switch (dice.between(0, 8)) {
            case 0 -> INTEGER.of(dice.pick("RANK", "DENSE_RANK") + "() OVER (" + partly + ")");
            case 1 -> INTEGER.of(dice.pick("ROW_NUMBER()", "NTILE(3)") + " OVER (" + totally + ")");
            case 2 ->
                value.spelled(dice.pick("LAG(", "LEAD(") + value.sql() + dice.pick("", ", 2", ", 1, " + value.sql())
                        + ") OVER (" + totally + ")");
            case 3 ->
                value.spelled(
                        dice.pick("FIRST_VALUE(", "LAST_VALUE(") + value.sql() + ") OVER (" + totally + frame + ")");
            case 4 -> ROUNDED.of(dice.pick("PERCENT_RANK", "CUME_DIST") + "() OVER (" + partly + ")");
            case 5 -> INTEGER.of("COUNT(" + dice.pick("*", value.sql()) + ") OVER (" + any + ")");
            default ->
                value.spelled((value.kind().numeric() ? dice.pick("SUM(", "SUM(", "MAX(") : dice.pick("MIN(", "MAX("))
                        + value.sql() + ") OVER (" + any + ")");
        };
    }

    static String orderBy(Dice dice, List<Value> keys) {
        return keys.stream()
                .map(key -> key.sql() + dice.pick("", " DESC") + dice.pick("", "", " NULLS FIRST", " NULLS LAST"))
                .collect(Collectors.joining(", ", "ORDER BY ", ""));
    }
}
