package dev.tessera.system.differential;

import static dev.tessera.system.differential.Value.Kind.BOOLEAN;
import static dev.tessera.system.differential.Value.Kind.DECIMAL;
import static dev.tessera.system.differential.Value.Kind.INTEGER;
import static dev.tessera.system.differential.Value.Kind.ROUNDED;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random aggregates that follow from some stored measures and dimensions. */
final class Aggregates {
    private final Dice dice;
    private final Scalars scalars;
    private final List<Value> dimensions;
    private final List<Measure> measures;

    Aggregates(Dice dice, List<Value> dimensions, List<Measure> measures) {
        this.dice = dice;
        this.scalars = new Scalars(dice);
        this.dimensions = dimensions;
        this.measures = measures;
    }

    Value next() {
        if (dice.percent(15)) {
            return INTEGER.of(
                    dice.percent(20)
                            ? "SUM(CASE WHEN " + condition() + " THEN 1 ELSE 0 END)"
                            : "COUNT(" + dice.pick("*", "*", "1") + ")" + filter());
        }
        return measures.isEmpty() || dice.percent(25) ? ofDimension() : of(dice.pick(measures));
    }

    /** One that both engines give exactly. */
    Value exact() {
        return Stream.generate(this::next)
                .filter(value -> value.kind() != ROUNDED)
                .findFirst()
                .orElseThrow();
    }

    private Value ofDimension() {
        Value value = scalars.of(dimensions);
        if (value.kind().numeric() && dice.percent(60)) {
            return switch (dice.between(0, 5)) {
                case 0 -> value.spelled("SUM(DISTINCT " + value.sql() + ")" + filter());
                case 1 ->
                    ROUNDED.of(dice.pick("STDDEV_POP", "VAR_SAMP", "STDDEV_SAMP") + "(" + value.sql() + " % 100)");
                default -> of(new Measure(Measure.Kind.AVG, value));
            };
        }
        if (value.kind() == BOOLEAN && dice.percent(50)) {
            return BOOLEAN.of(dice.pick("bool_and(", "bool_or(") + value.sql() + ")");
        }
        if (dice.percent(15)) {
            return distinct(List.of(value, dice.pick(dimensions)));
        }
        return of(new Measure(
                dice.pick(List.of(Measure.Kind.MIN, Measure.Kind.MAX, Measure.Kind.COUNT, Measure.Kind.DISTINCT)),
                value));
    }

    private Value of(Measure measure) {
        Value value = measure.arguments().get(0);
        return switch (measure.kind()) {
            case SUM -> sum(scaled(value));
            case AVG ->
                switch (dice.between(0, 4)) {
                    case 0 -> ROUNDED.of("AVG(" + guarded(value) + ")" + filter());
                    case 1 -> INTEGER.of("COUNT(" + guarded(shifted(value)) + ")");
                    case 2 -> ROUNDED.of("(SUM(%s) * 1.0e0 / NULLIF(COUNT(*), 0))".formatted(value.sql()));
                    default -> sum(shifted(value));
                };
            case MIN, MAX -> value.spelled(measure.kind() + "(" + guarded(value) + ")" + filter());
            case COUNT -> INTEGER.of("COUNT(" + guarded(value) + ")" + filter());
            case DISTINCT ->
                measure.arguments().size() == 1 && dice.percent(20)
                        ? intersection(value)
                        : distinct(measure.arguments());
        };
    }

    private Value sum(Value value) {
        String argument =
                dice.percent(15) ? "CASE WHEN " + condition() + " THEN " + value.sql() + " ELSE 0 END" : guarded(value);
        return value.spelled("SUM(" + argument + ")" + filter());
    }

    /** What a stored sum alone answers. */
    private Value scaled(Value value) {
        return switch (dice.between(0, 11)) {
            case 0 -> value.spelled("(" + value.sql() + " * 3)");
            case 1 -> value.spelled("(- " + value.sql() + ")");
            case 2 -> value.spelled("COALESCE(" + value.sql() + ", 0)");
            case 3 -> (value.kind() == INTEGER ? DECIMAL.of("") : value).spelled("(0.5 * " + value.sql() + ")");
            case 4 -> value.spelled("(" + value.sql() + " * " + smallInteger() + ")");
            default -> value;
        };
    }

    /** What needs the count too. */
    private Value shifted(Value value) {
        return switch (dice.between(0, 7)) {
            case 0 -> value.spelled("(" + value.sql() + " * 2 + 1)");
            case 1 -> value.spelled("(10 - " + value.sql() + ")");
            case 2 -> value.spelled("(" + value.sql() + " + " + smallInteger() + ")");
            case 3 -> value.spelled("COALESCE(" + value.sql() + ", " + dice.pick("7", smallInteger()) + ")");
            default -> scaled(value);
        };
    }

    private String smallInteger() {
        return "CASE WHEN " + condition() + " THEN 2" + dice.pick("", " ELSE -1", " ELSE 0") + " END";
    }

    private Value distinct(List<Value> arguments) {
        if (arguments.size() == 1) {
            return INTEGER.of("COUNT(DISTINCT " + guarded(arguments.get(0)) + ")" + filter());
        }
        String present =
                arguments.stream().map(value -> value.sql() + " IS NOT NULL").collect(Collectors.joining(" AND "));
        String combination = Sql.either(
                Value.list(dice.shuffled(arguments)),
                "CASE WHEN " + present + " THEN row(" + Value.list(arguments) + ") END");
        return INTEGER.of("COUNT(DISTINCT " + combination + ")" + filter());
    }

    private Value intersection(Value counted) {
        Value key = dice.pick(dimensions);
        List<String> keys = dice.some(key.samples(), 1, 3);
        String common = keys.stream()
                .map(one -> "COALESCE(list(DISTINCT %s) FILTER (WHERE %s = %s AND %s IS NOT NULL), [])"
                        .formatted(counted.sql(), key.sql(), one, counted.sql()))
                .reduce((left, right) -> "list_intersect(" + left + ", " + right + ")")
                .orElseThrow();
        return INTEGER.of(Sql.either(
                "INTERSECT_COUNT(%s, %s, ARRAY[%s])".formatted(counted.sql(), key.sql(), String.join(", ", keys)),
                "len(" + common + ")"));
    }

    private String guarded(Value value) {
        return dice.percent(15) ? "CASE WHEN " + condition() + " THEN " + value.sql() + " END" : value.sql();
    }

    private String filter() {
        return dice.percent(15) ? " FILTER (WHERE " + condition() + ")" : "";
    }

    private String condition() {
        return scalars.condition(dimensions);
    }
}
