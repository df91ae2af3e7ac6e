package dev.tessera.system.differential;

import static dev.tessera.system.differential.Value.Kind.DATE;
import static dev.tessera.system.differential.Value.Kind.INTEGER;
import static dev.tessera.system.differential.Value.Kind.TIMESTAMP;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The ways to read a cube: its source tables or its flat table, for its cuboids or its detail rows; or a lookup table. */
final class CubeSources {
    private static final Pattern COLUMN = Pattern.compile("@\\w\\.\\w+");

    private final Model model;
    private final Dice dice;
    private final Draft draft;

    CubeSources(Model model, Dice dice, Draft draft) {
        this.model = model;
        this.dice = dice;
        this.draft = draft;
    }

    Source next() {
        if (!model.joins.isEmpty() && dice.percent(4)) {
            Schema.Lookup lookup = dice.pick(model.lookups());
            String alias = "l" + draft.fresh();
            return Source.ofRows(
                    model.table(lookup.name()) + " " + alias,
                    lookup.columns().stream()
                            .map(column -> column.under(alias).spelled(alias + "." + column.name()))
                            .toList());
        }
        boolean detail = !model.detail.isEmpty() && dice.percent(30);
        List<Value> fields = new ArrayList<>(dice.some(detail ? model.detail : model.groupable(), 1, 5));
        List<Measure> measures = new ArrayList<>(detail ? List.of() : model.measures);
        return dice.percent(35) ? flat(fields, measures) : tables(fields, measures, detail && model.detailKeepsTime);
    }

    private Source flat(List<Value> fields, List<Measure> measures) {
        String alias = "t" + draft.fresh();
        UnaryOperator<Value> spelling = value -> value.spelled(
                model.computed.contains(value)
                        ? alias + "." + model.flatName(value)
                        : COLUMN.matcher(value.sql())
                                .replaceAll(column -> alias + "." + model.flatName(value.spelled(column.group()))));
        return source(
                fields,
                measures,
                model.time != null && dice.percent(60) ? alias + ".ts_" + model.time.grain() : null,
                false,
                spelling,
                Source.ofRows(model.name + " " + alias, List.of()).from());
    }

    private Source tables(List<Value> fields, List<Measure> measures, boolean anyTime) {
        if (draft.dares(30)) {
            fields.add(dice.pick(Schema.factColumns()).under(Model.FACT));
        }
        if (!model.joins.isEmpty() && draft.dares(30)) {
            Join join = dice.pick(model.joins);
            fields.add(
                    dice.percent(50)
                            ? dice.pick(join.table().columns()).under(join.alias())
                            : dice.pick(join.foreignKey()).under(join.parent()));
        }
        if (draft.dares(30)) {
            measures.add(new Measure(
                    dice.pick(List.of(Measure.Kind.values())),
                    dice.pick(Schema.AMOUNTS).under(Model.FACT)));
        }
        JoinSpelling joins = new JoinSpelling(model, dice, draft);
        return source(fields, measures, null, anyTime, value -> value.spelled(joins.rename(value.sql())), joins);
    }

    /** The bucket is the column to use in place of the time, if any. */
    private Source source(
            List<Value> fields,
            List<Measure> measures,
            String bucket,
            boolean anyTime,
            UnaryOperator<Value> spelling,
            Source.From from) {
        List<Value> dimensions = new ArrayList<>(fields.stream().map(spelling).toList());
        List<String> conditions = new ArrayList<>();
        if (model.time != null) {
            String time = bucket != null
                    ? bucket
                    : spelling.apply(model.time.column().under(Model.FACT)).sql();
            boolean uncut = bucket != null || anyTime || model.time.isDate() || draft.dares(50);
            dimensions.addAll(dice.repeat(0, 2, () -> level(time, uncut)));
            if (dice.percent(45)) {
                conditions.addAll(dice.repeat(1, 2, () -> range(time, uncut)));
            }
        }
        return new Source(
                dimensions,
                measures.stream().map(measure -> measure.spelled(spelling)).toList(),
                conditions,
                from);
    }

    /** An expression of the time, which needs no more than the grain unless the time is there uncut. */
    private Value level(String time, boolean uncut) {
        String unit = dice.pick(model.time.units());
        List<String> days = dice.repeat(
                4, 4, () -> "DATE '" + model.time.instant(dice, "day").toLocalDate() + "'");
        List<String> instants =
                dice.repeat(4, 4, () -> Time.literal(model.time.instant(dice, dice.pick("day", model.time.grain()))));
        return switch (dice.between(uncut ? 0 : 1, 4)) {
            case 0 -> model.time.isDate() ? new Value(time, DATE, days) : new Value(time, TIMESTAMP, instants);
            case 1 -> new Value("CAST(" + time + " AS DATE)", DATE, days);
            case 2 -> INTEGER.of("EXTRACT(" + unit + " FROM " + time + ")");
            default -> new Value("date_trunc('" + unit + "', " + time + ")", TIMESTAMP, instants);
        };
    }

    private String range(String time, boolean uncut) {
        boolean anywhere = uncut && dice.percent(50);
        LocalDateTime bound = model.time.instant(dice, anywhere ? "second" : dice.pick("day", model.time.grain()));
        String literal = bound.toLocalTime().toSecondOfDay() == 0 && dice.percent(50)
                ? dice.pick("DATE '", "'") + bound.toLocalDate() + "'"
                : Time.literal(bound);
        String condition = time + (uncut ? new Scalars(dice).operator() : dice.pick(" >= ", " < ")) + literal;
        return dice.percent(15) ? "(" + condition + " OR " + range(time, uncut) + ")" : condition;
    }
}
