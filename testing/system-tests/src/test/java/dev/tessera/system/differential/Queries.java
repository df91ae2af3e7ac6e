package dev.tessera.system.differential;

import static dev.tessera.system.differential.Value.Kind.INTEGER;
import static dev.tessera.system.differential.Value.Kind.ROUNDED;
import static dev.tessera.system.differential.Value.Kind.TEXT;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes one random query. A depth says how many more levels of subqueries a part may have. */
final class Queries {
    private final Dice dice;
    private final Draft draft;
    private final Scalars scalars;
    private final CubeSources cube;
    private final List<String> commonTables = new ArrayList<>();

    Queries(Model model, Dice dice, Draft draft) {
        this.dice = dice;
        this.draft = draft;
        scalars = new Scalars(dice);
        cube = new CubeSources(model, dice, draft);
    }

    Relation query() {
        Relation body = relation(dice.pick(List.of(0, 0, 0, 1, 1, 2)));
        String with = commonTables.isEmpty() ? "" : "WITH " + String.join(", ", commonTables) + " ";
        return new Relation(with + body.sql(), body.columns(), body.ordered());
    }

    private Relation relation(int depth) {
        if (depth > 0 && dice.percent(15)) {
            return setOperation(depth - 1);
        }
        Source source = source(depth);
        List<String> conditions = conditions(source, depth);
        Relation relation = dice.percent(source.measures().isEmpty() ? 55 : 8)
                ? rows(source, conditions)
                : groups(source, conditions);
        return dice.percent(30) ? paged(relation) : relation;
    }

    private Source source(int depth) {
        if (depth == 0 || dice.percent(35)) {
            return cube.next();
        }
        Relation inner = relation(depth - 1);
        String alias = "q" + draft.fresh();
        List<Value> columns = new ArrayList<>(inner.exactColumns(alias));
        String from = inner.as(alias);
        if (dice.percent(30)) {
            commonTables.add("with_" + alias + " AS (" + inner.sql() + ")");
            from = "with_" + alias + " " + alias;
        }
        return Source.ofRows(dice.percent(35) ? from + joinTo(columns) : from, columns);
    }

    /** A join to groups that have one row for each key, whose columns are added to the others. */
    private String joinTo(List<Value> columns) {
        Source source = cube.next();
        Value own = dice.pick(columns);
        Value key = like(own, source);
        List<Value> values = List.of(key, aggregates(source).exact());
        Relation other = Relation.of(select(source, values, conditions(source, 0), " GROUP BY 1"), values);
        String alias = "j" + draft.fresh();
        columns.addAll(other.exactColumns(alias));
        String kind = dice.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ");
        return kind + other.as(alias) + " ON " + own.sql() + dice.pick(" = ", " = ", " IS NOT DISTINCT FROM ") + alias
                + ".c0" + (dice.percent(25) ? " AND " + scalars.condition(columns) : "");
    }

    private Relation rows(Source source, List<String> conditions) {
        List<Value> values = dice.repeat(1, 4, () -> scalars.of(source.dimensions()));
        if (dice.percent(25)) {
            return Relation.of(
                    source.from().complete("SELECT DISTINCT " + Relation.selectList(values), conditions, ""), values);
        }
        if (dice.percent(35)) {
            values.add(Windows.over(dice, List.copyOf(values)));
        }
        return Relation.of(select(source, values, conditions, ""), values);
    }

    private Relation groups(Source source, List<String> conditions) {
        boolean sets = dice.percent(15);
        // Engines differ on whether an expression of another key follows that key's NULL in a grouping set.
        List<Value> keys =
                sets ? dice.some(plainColumns(source), 1, 3) : dice.repeat(0, 3, () -> scalars.of(source.dimensions()));
        Aggregates aggregates = aggregates(source);
        List<Value> values = new ArrayList<>(keys);
        values.add(aggregates.exact());
        values.addAll(dice.repeat(0, 3, aggregates::next));
        String rest = "";
        if (sets && !keys.isEmpty()) {
            values.add(INTEGER.of("GROUPING(" + Value.list(dice.some(keys, 1, 2)) + ")"));
            rest = " GROUP BY " + groupingSets(keys);
        } else if (!keys.isEmpty()) {
            String prefix = dice.pick("", "c");
            rest = " GROUP BY "
                    + (dice.percent(50)
                            ? Value.list(keys)
                            : IntStream.range(0, keys.size())
                                    .mapToObj(key -> prefix.isEmpty()
                                                    || source.measures().isEmpty()
                                            ? String.valueOf(key + 1)
                                            : prefix + key)
                                    .collect(Collectors.joining(", ")));
        }
        if (dice.percent(15)) {
            rest += " HAVING " + scalars.comparison(aggregates.exact());
        }
        // A window function cannot take GROUPING as its argument.
        if (dice.percent(10) && !sets && values.stream().noneMatch(value -> value.kind() == ROUNDED)) {
            values.add(Windows.over(dice, List.copyOf(values)));
        }
        return Relation.of(select(source, values, conditions, rest), values);
    }

    private static Collection<Value> plainColumns(Source source) {
        Map<String, Value> columns = new TreeMap<>();
        source.dimensions().stream()
                .filter(key -> key.sql().matches("[\\w.]+"))
                .forEach(key -> columns.put(key.sql(), key));
        return columns.values();
    }

    private String groupingSets(List<Value> keys) {
        return switch (dice.between(0, 3)) {
            case 0 -> "ROLLUP (" + Value.list(keys) + ")";
            case 1 -> "CUBE (" + Value.list(keys) + ")";
            case 2 -> keys.get(0).sql() + ", ROLLUP (" + Value.list(keys) + ")";
            default ->
                "GROUPING SETS ((" + Value.list(keys) + "), (" + Value.list(dice.some(keys, 0, 2)) + "), ("
                        + Value.list(dice.some(keys, 0, 1)) + "))";
        };
    }

    private Relation setOperation(int depth) {
        Source left = source(depth);
        Source right = cube.next();
        List<Value> first = dice.repeat(1, 2, () -> scalars.of(left.dimensions()));
        List<Value> second = first.stream().map(value -> like(value, right)).toList();
        return Relation.of(
                select(left, first, conditions(left, 0), "")
                        + dice.pick(" UNION ", " INTERSECT ", " EXCEPT ")
                        + dice.pick("", "ALL ")
                        + select(right, second, conditions(right, 0), ""),
                first);
    }

    private Relation paged(Relation relation) {
        if (relation.columns().stream().anyMatch(column -> column.kind() == ROUNDED)) {
            return relation;
        }
        String page = dice.percent(75)
                ? " LIMIT " + dice.pick("0", "1", "3", "10", "50") + dice.pick("", "", " OFFSET 2")
                : "";
        return new Relation(
                relation.sql() + " " + Windows.orderBy(dice, dice.shuffled(relation.columns())) + page,
                relation.columns(),
                true);
    }

    private List<String> conditions(Source source, int depth) {
        List<String> conditions = new ArrayList<>(source.conditions());
        conditions.addAll(dice.repeat(0, dice.between(1, 2), () -> scalars.condition(source.dimensions())));
        Value value = dice.pick(source.dimensions());
        if ((value.kind() == TEXT || value.kind() == INTEGER) && dice.percent(10)) {
            conditions.add(value.sql() + scalars.operator() + draft.parameter(scalars.sample(value)));
        }
        if (depth > 0 && dice.percent(35)) {
            conditions.add(subquery(source.dimensions()));
        }
        return conditions;
    }

    private String subquery(List<Value> outerRow) {
        Source source = cube.next();
        Value outer = dice.pick(outerRow);
        Value inner = like(outer, source);
        List<String> conditions = conditions(source, 0);
        String not = dice.pick("", "", "NOT ");
        if (dice.percent(10)) {
            Value second = dice.pick(outerRow);
            List<Value> pair = List.of(inner, like(second, source));
            return "(" + Value.list(List.of(outer, second)) + ") " + not + "IN (" + select(source, pair, conditions, "")
                    + ")";
        }
        if (dice.percent(10)) {
            return outer.sql() + scalars.operator() + dice.pick("ANY (", "ALL (")
                    + select(source, List.of(inner), conditions, "") + ")";
        }
        if (dice.percent(35)) {
            String rest = dice.percent(40)
                    ? " GROUP BY 1 HAVING "
                            + scalars.comparison(aggregates(source).exact())
                    : "";
            return outer.sql() + " " + not + "IN (" + select(source, List.of(inner), conditions, rest) + ")";
        }
        if (dice.percent(25)) {
            return outer.sql() + scalars.operator() + "("
                    + select(
                            source,
                            List.of(inner.spelled(dice.pick("MIN(", "MAX(") + inner.sql() + ")")),
                            conditions,
                            "")
                    + ")";
        }
        conditions.add(inner.sql() + (dice.percent(70) ? " = " : scalars.operator()) + outer.sql());
        if (dice.percent(50)) {
            return not + "EXISTS (" + select(source, List.of(INTEGER.of("1")), conditions, "") + ")";
        }
        Value aggregate = aggregates(source).exact();
        return scalars.comparison(aggregate.spelled("(" + select(source, List.of(aggregate), conditions, "") + ")"));
    }

    /** A value of a source that can be compared with another. */
    private Value like(Value value, Source source) {
        List<Value> alike = Scalars.ofKind(source.dimensions(), value.kind());
        return alike.isEmpty()
                ? value.spelled("CASE WHEN %s THEN %s ELSE %s END"
                        .formatted(
                                scalars.condition(source.dimensions()), scalars.sample(value), scalars.sample(value)))
                : dice.pick(alike);
    }

    private Aggregates aggregates(Source source) {
        return new Aggregates(dice, source.dimensions(), source.measures());
    }

    private static String select(Source source, List<Value> values, List<String> conditions, String rest) {
        return source.from().complete("SELECT " + Relation.selectList(values), conditions, rest);
    }
}
