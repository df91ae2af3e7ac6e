package dev.tessera.query.optimize;

import dev.tessera.core.model.Expr;
import dev.tessera.core.model.Expr.Column;
import dev.tessera.core.source.TableStatistics.ColumnStatistics;
import dev.tessera.query.exec.HashJoin.Kind;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.optimize.JoinConditions.Term;
import dev.tessera.query.plan.Predicates;
import dev.tessera.sql.expr.Exprs;
import dev.tessera.sql.expr.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** How many rows the join of any set of a region's inputs gives. The order of the joins does not matter to it. */
final class JoinSizes {
    /** A semi or anti join is never expected to keep all rows, nor an anti join to keep none. */
    private static final double LEAST_SHARE = 0.2;

    private final JoinConditions conditions;
    private final List<Estimate> inputs;
    private final Estimate all;
    private final int[] smallestFirst;
    private final double[] shares;
    private final double[] partners;
    private final Map<Long, Double> known = new HashMap<>();

    /** The inputs have their filters. */
    JoinSizes(JoinConditions conditions, List<Estimate> inputs) {
        this.conditions = conditions;
        this.inputs = inputs;
        Map<Column, ColumnStatistics> columns = new HashMap<>();
        for (Estimate input : inputs) {
            input.node()
                    .columns()
                    .forEach(column ->
                            columns.put(column, new ColumnStatistics((long) input.distinct(column), Long.BYTES)));
        }
        inputs.forEach(input -> input.columns()
                .forEach((column, own) -> columns.computeIfPresent(
                        column, (name, counted) -> new ColumnStatistics(counted.distinctValues(), own.bytes()))));
        double allRows = inputs.stream().mapToDouble(Estimate::allRows).max().orElseThrow();
        this.all = new Estimate(inputs.get(0).node(), allRows, allRows, 0, columns);
        this.smallestFirst = IntStream.range(0, inputs.size())
                .boxed()
                .sorted(Comparator.comparingDouble(place -> inputs.get(place).allRows()))
                .mapToInt(Integer::intValue)
                .toArray();
        this.shares =
                conditions.others().stream().mapToDouble(other -> share(other)).toArray();
        this.partners =
                IntStream.range(0, inputs.size()).mapToDouble(this::partnersIn).toArray();
    }

    double rows(long set) {
        return known.computeIfAbsent(set, this::count);
    }

    /** How many pairs of rows of two sets match. */
    double pairs(long left, long right) {
        return conditions.kind(right) == Kind.INNER
                ? rows(left | right)
                : rows(left) * partners[Long.numberOfTrailingZeros(right)];
    }

    /** For a plan that joins all inputs. */
    Estimate estimate(PlanNode node, double work) {
        return new Estimate(node, rows((1L << inputs.size()) - 1), all.allRows(), work, all.columns());
    }

    private double count(long set) {
        if (Long.bitCount(set) == 1) {
            return input(set).rows();
        }
        double rows = 1;
        long joined = 0;
        for (int place : smallestFirst) {
            long input = 1L << place;
            if ((set & input) != 0) {
                rows *= switch (conditions.kind(input)) {
                    case INNER -> inputs.get(place).rows() / keyValues(input, joined);
                    case LEFT, RIGHT, FULL -> Math.max(1, partners[place]);
                    case SEMI -> Math.min(1 - LEAST_SHARE, partners[place]);
                    case ANTI -> Math.max(LEAST_SHARE, 1 - partners[place]);
                    case MARK -> 1;
                };
                joined |= input;
            }
        }
        for (int other = 0; other < shares.length; other++) {
            rows *= conditions.others().get(other).within(set) ? shares[other] : 1;
        }
        return Math.max(1, Math.min(rows, Float.MAX_VALUE));
    }

    /**
     * How many values the key that joins an input to smaller ones can take. Columns that refer to one table together are not
     * independent: a part and its supplier have no more combinations than the table of offers has rows.
     */
    private double keyValues(long input, long smaller) {
        List<List<Term>> open = new ArrayList<>(conditions.classes());
        open.removeIf(members ->
                JoinConditions.member(members, input) == null || JoinConditions.member(members, smaller) == null);
        double values = 1;
        while (!open.isEmpty()) {
            long partner = mostShared(open, smaller);
            double product = 1;
            double largest = 1;
            for (List<Term> members : List.copyOf(open)) {
                if (JoinConditions.member(members, partner) != null) {
                    double distinct = sharedValues(members, input, smaller);
                    product *= distinct;
                    largest = Math.max(largest, distinct);
                    open.remove(members);
                }
            }
            values *= Math.max(largest, Math.min(product, input(partner).allRows()));
        }
        return values;
    }

    /** The input of a set that has members in the most classes. */
    private static long mostShared(List<List<Term>> classes, long set) {
        long best = 0;
        int most = 0;
        for (long rest = set; rest != 0; rest &= rest - 1) {
            int shared = 0;
            for (List<Term> members : classes) {
                shared += JoinConditions.member(members, Long.lowestOneBit(rest)) == null ? 0 : 1;
            }
            if (shared > most) {
                most = shared;
                best = Long.lowestOneBit(rest);
            }
        }
        return best;
    }

    /**
     * How many values of a class two sets choose from. A filter is taken to keep values that the other side has: a calendar may span
     * 200 years and the sales five, but the one year that is asked for is one of those five.
     */
    private double sharedValues(List<Term> members, long one, long other) {
        return Math.max(
                fewest(members, one | other, Estimate::allRows),
                Math.max(fewest(members, one, Estimate::rows), fewest(members, other, Estimate::rows)));
    }

    /** The least count of values that a class has in any input of a set, which is at most that input's rows. */
    private double fewest(List<Term> members, long set, ToDoubleFunction<Estimate> rows) {
        double fewest = Double.MAX_VALUE;
        for (Term member : members) {
            if (member.within(set)) {
                Estimate input = input(member.inputs());
                fewest = Math.min(fewest, Math.min(input.distinct(member.value()), rows.applyAsDouble(input)));
            }
        }
        return fewest;
    }

    /** An input's own filters are in its rows already, and so is most of an OR that filters were drawn out of. */
    private double share(Term condition) {
        if (conditions.isInner(condition.inputs())) {
            return 1;
        }
        double implied = inputs.stream()
                .mapToDouble(input -> all.share(Exprs.and(Predicates.implied(
                        List.of(condition.value()), input.node().columns()))))
                .reduce(1, (a, b) -> a * b);
        return Math.min(1, all.share(condition.value()) / implied);
    }

    /** The mean number of partners that a row has in an input that is not inner. */
    private double partnersIn(int place) {
        double keys = 1;
        double rest = 1;
        for (Expr condition : conditions.input(1L << place).on()) {
            if (Op.arguments(condition, Op.EQUAL).isEmpty()) {
                rest *= all.share(condition);
            } else {
                keys *= all.share(condition);
            }
        }
        return inputs.get(place).rows() * Math.max(keys, 1 / all.allRows()) * rest;
    }

    private Estimate input(long single) {
        return inputs.get(Long.numberOfTrailingZeros(single));
    }
}
