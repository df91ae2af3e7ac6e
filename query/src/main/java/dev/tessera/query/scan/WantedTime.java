package dev.tessera.query.scan;

import static dev.tessera.core.model.TimeRange.between;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Values;
import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.model.Granularity;
import dev.tessera.core.model.TimeRange;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.plan.Columns;
import dev.tessera.sql.expr.Evaluator;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import dev.tessera.sql.expr.TimeResolution;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The times that a query's rows can have, given the values of one execution. It errs towards more: rows of other times fail
 * the query's conditions, but rows of these may too.
 *
 * <pre>
 * ts &lt; '2024-03-01 10:05' OR CAST(ts AS DATE) = '2024-03-04'     up to March 1 10:05, and March 4
 * extract(dow FROM ts) = 0                                        the Sundays of whatever range is asked about
 * </pre>
 */
final class WantedTime {
    /** A longer range is taken whole instead of day by day. */
    private static final int MAX_DAYS = 40_000;

    private final Execution execution;
    private final List<Expr> daily = new ArrayList<>();
    private List<TimeRange> ranges = List.of(TimeRange.ALL);

    /** The conditions must all hold, and read the time column and no other. */
    WantedTime(List<Expr> conditions, Execution execution) {
        this.execution = execution;
        for (Expr condition : conditions) {
            List<TimeRange> own = rangesOf(condition);
            if (own != null) {
                ranges = TimeRange.intersect(ranges, own);
            } else if (isDaily(condition)) {
                daily.add(condition);
            }
        }
    }

    /** What the query wants of some ranges; coalesced. */
    List<TimeRange> within(List<TimeRange> some) {
        List<TimeRange> bounded = TimeRange.intersect(some, ranges);
        if (daily.isEmpty() || bounded.isEmpty()) {
            return bounded;
        }
        Column column = Columns.of(daily).iterator().next();
        Evaluator days = execution.compile(Exprs.and(daily), List.of(column));
        List<TimeRange> wanted = new ArrayList<>();
        bounded.forEach(range -> addWantedDays(range, days, column.type(), wanted));
        return wanted;
    }

    private static void addWantedDays(TimeRange range, Evaluator days, DataType type, List<TimeRange> wanted) {
        long first = Math.floorDiv(range.from(), Values.MICROS_PER_DAY);
        long count = Math.floorDiv(range.to() - 1, Values.MICROS_PER_DAY) - first + 1;
        if (count > MAX_DAYS) {
            wanted.add(range);
            return;
        }
        long unit = type.kind() == DataType.Kind.DATE ? 1 : Values.MICROS_PER_DAY;
        long[] values = new long[(int) count];
        Arrays.setAll(values, day -> (first + day) * unit);
        int[] passed = days.matches(new ColumnBatch(List.of(LongVector.of(type, values)), values.length));
        for (int start = 0, end = 1; start < passed.length; start = end++) {
            while (end < passed.length && passed[end] == passed[end - 1] + 1) {
                end++;
            }
            wanted.add(new TimeRange(
                    Math.max(range.from(), (first + passed[start]) * Values.MICROS_PER_DAY),
                    Math.min(range.to(), (first + passed[end - 1] + 1) * Values.MICROS_PER_DAY)));
        }
    }

    /** The times that pass a condition; null unless it is made of comparisons with constants. */
    private @Nullable List<TimeRange> rangesOf(Expr condition) {
        if (!(condition instanceof Expr.Call call)) {
            return null;
        }
        String function = call.function();
        List<Expr> arguments = call.arguments();
        List<TimeRange> passing = new ArrayList<>();
        if (function.equals(Op.AND) || function.equals(Op.OR)) {
            // An AND is the complement of the times that any of its terms rules out.
            boolean all = function.equals(Op.AND);
            for (Expr term : arguments) {
                List<TimeRange> own = rangesOf(term);
                if (own == null) {
                    return null;
                }
                passing.addAll(all ? complement(own) : own);
            }
            return all ? complement(passing) : passing;
        }
        LongUnaryOperator ceiling =
                Op.COMPARISONS.contains(function) || function.equals(Op.IN) ? ceiling(arguments.get(0)) : null;
        if (ceiling == null) {
            return null;
        }
        for (Expr bound : arguments.subList(1, arguments.size())) {
            if (!bound.columns().isEmpty()) {
                return null;
            }
            Object value = execution.constant(bound);
            if (value != null) {
                long micros =
                        Values.micros(value instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) value);
                passing.addAll(passing(function, ceiling.applyAsLong(micros), ceiling.applyAsLong(micros + 1)));
            }
        }
        return passing;
    }

    /** Given the first time that is not less than the bound, and the first that is greater. */
    private static List<TimeRange> passing(String operator, long at, long after) {
        return switch (operator) {
            case Op.LESS -> between(Long.MIN_VALUE, at);
            case Op.LESS_OR_EQUAL -> between(Long.MIN_VALUE, after);
            case Op.GREATER -> between(after, Long.MAX_VALUE);
            case Op.GREATER_OR_EQUAL -> between(at, Long.MAX_VALUE);
            case Op.NOT_EQUAL -> complement(between(at, after));
            default -> between(at, after);
        };
    }

    /** For the time, or the time cut to a unit: from a value, the first time for which the expression reaches that. */
    private static @Nullable LongUnaryOperator ceiling(Expr value) {
        if (value instanceof Column) {
            return value.type().kind() == DataType.Kind.DATE ? ceiling(Granularity.DAY) : LongUnaryOperator.identity();
        }
        List<Expr> cast = Op.arguments(value, Op.CAST);
        if (cast.size() == 1
                && cast.get(0) instanceof Column time
                && value.type().temporal()) {
            return value.type().equals(time.type()) ? ceiling(time) : ceiling(Granularity.DAY);
        }
        List<Expr> cut = Op.arguments(value, Op.DATE_TRUNC);
        for (Granularity unit : Granularity.values()) {
            if (!cut.isEmpty() && cut.get(1) instanceof Column && cut.get(0).equals(Exprs.literal(unit.toString()))) {
                return ceiling(unit);
            }
        }
        return null;
    }

    private static LongUnaryOperator ceiling(Granularity unit) {
        return micros ->
                unit.floor(micros) == micros ? micros : unit.rangeOf(micros).to();
    }

    /** Whether an expression is the same all day. */
    private static boolean isDaily(Expr expression) {
        if (!(expression instanceof Expr.Call call)) {
            return !(expression instanceof Column) || expression.type().kind() == DataType.Kind.DATE;
        }
        boolean takesTheDay = call.arguments().stream().anyMatch(Column.class::isInstance)
                && TimeResolution.of(call)
                        .filter(unit -> unit.compareTo(Granularity.DAY) >= 0)
                        .isPresent();
        return call.arguments().stream()
                .allMatch(argument -> (takesTheDay && argument instanceof Column) || isDaily(argument));
    }

    private static List<TimeRange> complement(List<TimeRange> some) {
        return TimeRange.subtract(List.of(TimeRange.ALL), some);
    }
}
