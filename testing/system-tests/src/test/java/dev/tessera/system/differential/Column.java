package dev.tessera.system.differential;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A column and the literals that its values are drawn from.
 *
 * @param type as both a cube file and DuckDB name it
 */
record Column(String name, String type, List<String> literals) {
    static Column of(String name, String type, String... literals) {
        return new Column(name, type, List.of(literals));
    }

    static Column numbered(String name, String type, int count, IntFunction<String> literal) {
        return new Column(
                name, type, IntStream.range(0, count).mapToObj(literal).toList());
    }

    Value under(String alias) {
        Value.Kind kind = switch (type) {
            case "boolean" -> Value.Kind.BOOLEAN;
            case "int", "bigint" -> Value.Kind.INTEGER;
            case "double" -> Value.Kind.DOUBLE;
            case "string" -> Value.Kind.TEXT;
            case "date" -> Value.Kind.DATE;
            case "timestamp" -> Value.Kind.TIMESTAMP;
            default -> Value.Kind.DECIMAL;
        };
        return new Value("@" + alias + "." + name, kind, literals);
    }

    /** DuckDB's expression for this column in row {@code i}: skewed, and NULL in a share of the rows. */
    String drawn(Dice dice, int nullPercent) {
        return "CASE WHEN hash(i, %d) %% 100 >= %d THEN %s END"
                .formatted(
                        dice.between(0, 1 << 30),
                        nullPercent,
                        at("floor(%d * pow(hash(i, %d) %% 100000 / 100000.0, %d))"
                                .formatted(literals.size(), dice.between(0, 1 << 30), dice.between(1, 3))));
    }

    /** DuckDB's expression for the literal at a place, from 0. */
    String at(String place) {
        return "([%s]::%s[])[1 + (%s)::INT]".formatted(String.join(", ", literals), type, place);
    }
}
