package dev.tessera.system.differential;

import java.util.ArrayList;
import java.util.List;

/** What the parts of one query share while it is made. */
final class Draft {
    private final Dice dice;
    private final boolean daring;
    private final List<Object> parameters = new ArrayList<>();
    private boolean answerable = true;
    private int names;

    Draft(Dice dice) {
        this.dice = dice;
        daring = dice.percent(30);
    }

    /** Decides whether to ask for something that the cube may lack. */
    boolean dares(int chance) {
        boolean dares = daring && dice.percent(chance);
        answerable &= !dares;
        return dares;
    }

    /** Whether a cube that is wholly built must answer without its source. */
    boolean answerable() {
        return answerable;
    }

    /** A number for names that no other part of the query has. */
    int fresh() {
        return ++names;
    }

    /** Sends an integer or text literal as a parameter. */
    String parameter(String literal) {
        parameters.add(
                literal.startsWith("'")
                        ? literal.substring(1, literal.length() - 1).replace("''", "'")
                        : Long.valueOf(literal));
        return Sql.either("$" + parameters.size(), literal);
    }

    List<Object> parameters() {
        return parameters;
    }
}
